"""The files that a run leaves. All are checked before a kernel runs, and none is written until the run is over."""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ascinterp import ir
from ascinterp.cases import files
from ascinterp.cases.binding import parameters
from ascinterp.cases.case import SweepPoint
from ascinterp.cases.job import LaunchResult
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.outputs import AnyPath, OutputFile, check_outputs, is_stream, writing
from ascinterp.session.reads import recording_reads
from ascinterp.session.report import RunReport
from ascinterp.session.request import Request
from ascinterp.suggest import suggest

_SIZE = re.compile(r"\{(\w+)\}")


class _Draft(NamedTuple):
    """An array that waits in a temporary file."""

    file: Path
    target: Path
    what: str


class RunFiles:
    """What a run reads and what it will write. It keeps the two apart."""

    def __init__(self, request: Request, cleanup: ExitStack) -> None:
        self._request, self._cleanup = request, cleanup
        pages = (("--html", request.html), ("--trace", request.trace), ("--coverage", request.coverage))
        self._outputs = [OutputFile(flag, path) for flag, path in pages if path]
        for flag, path in self._outputs:
            if not path.parent.is_dir():
                raise UsageError(f"{flag}: there is no directory {path.parent}")
        self._outputs += request.callers_outputs
        self.writes = bool(self._outputs or request.saves or request.build_dir)
        self._inputs = cleanup.enter_context(recording_reads()) if self.writes else set()
        self._checked = (0, 0)
        self._drafts: list[_Draft] = []
        self._unsaved = 0
        self.add_inputs([request.file, *request.more_files, *request.program_arguments, *request.callers_inputs])

    def add_inputs(self, paths: Iterable[AnyPath]) -> None:
        self._inputs.update(map(str, paths))

    def add_source(self, source: Source) -> None:
        """Clang opens the headers, unseen by Python."""
        if self.writes:
            for each in (source, *source.linked):
                each.unit("vector"), each.unit("cube")  # each kind of core may include others
            self.add_inputs(source.files.paths)

    def add_output(self, output: OutputFile) -> None:
        self._outputs.append(output)

    def check(self) -> None:
        """Call it whenever more may have been read."""
        if self.writes and self._checked != (len(self._inputs), len(self._outputs)):
            self._checked = (len(self._inputs), len(self._outputs))
            check_outputs(self._outputs, [*self._inputs])

    def plan_saves(
        self, kernel: ir.Function, points: Sequence[SweepPoint], sizes: Iterable[Mapping[str, object]]
    ) -> None:
        """`sizes` has the values of each point, with its `blocks`."""
        arrays = [name for name, type in parameters(kernel) if isinstance(type, ir.Pointer)]
        for name, _ in self._request.saves:
            if name.partition("[")[0] not in arrays:
                raise UsageError(f"--save: `{name}` is not an array argument{suggest(name, arrays)}")
        first_to_write: dict[tuple[str, Path], SweepPoint] = {}
        for point, values in zip(points, sizes, strict=True):
            for name, pattern in self._request.saves:
                path = _filled(pattern, values)
                if (first := first_to_write.setdefault((name, path), point)) is not point:
                    raise UsageError(_overwritten(name, path, first, point))
                self.add_output(OutputFile(f"--save {name}", path))
        self.check()

    def save(self, outcome: LaunchResult) -> None:
        inputs, label = outcome.inputs, outcome.point.label
        for name, pattern in self._request.saves:
            if name not in inputs.arrays:
                raise UsageError(f"--save: `{name}` is not given as an array{suggest(name, inputs.arrays)}")
            if not outcome.machine.completed:
                self._unsaved += 1
                continue
            target = _filled(pattern, {"blocks": inputs.blocks, **inputs.sizes})
            file = self._folder / f"{len(self._drafts)}{target.suffix}"
            files.save(inputs.arrays[name], file)
            self._drafts.append(_Draft(file, target, f"`{name}`" + (f" at {label}" if label else "")))

    def write_saves(self) -> list[str]:
        """Returns what to tell the user."""
        check_outputs([OutputFile("--save", draft.target) for draft in self._drafts], [*self._inputs])
        for draft in self._drafts:
            with draft.file.open("rb") as array, writing(draft.target, make_folder=True) as file:
                shutil.copyfileobj(array, file)
        remarks = [f"saved {draft.what} to {draft.target}" for draft in self._drafts]
        return remarks + ["nothing was saved of a launch that did not end"] * bool(self._unsaved)

    @cached_property
    def _folder(self) -> Path:
        from tempfile import TemporaryDirectory  # slow to import

        return Path(self._cleanup.enter_context(TemporaryDirectory(prefix="ascinterp-")))


def names_sizes(request: Request) -> bool:
    """Whether the path of a saved array depends on the launch."""
    return any(_SIZE.search(pattern) for _, pattern in request.saves)


def is_kept(path: Path, report: RunReport) -> bool:
    """Part of a run is worth a look, but not the loss of a whole one."""
    return not report.completed and path.is_file() and path.stat().st_size > 0 and not is_stream(path)


def kept_words(path: Path) -> str:
    return f"left the earlier {path} as it was, since this run did not finish; give a new path to see how far it got"


def _filled(pattern: str, sizes: Mapping[str, object]) -> Path:
    return Path(_SIZE.sub(lambda found: str(sizes.get(found[1], found[0])), pattern))


def _overwritten(name: str, path: Path, first: SweepPoint, second: SweepPoint) -> str:
    differing = [size for size in first.sizes if first.sizes[size] != second.sizes.get(size)] or ["blocks"]
    example = path.parent / (path.stem + "".join(f"_{{{size}}}" for size in differing) + path.suffix)
    launches = f"the launches at {first.label} and at {second.label} would both write {path}"
    return f"--save: {launches}; put each swept size in the path, as in '{name}={example}'"
