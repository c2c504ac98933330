"""What a caller asks of a run."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ascinterp.cases.case import SweepPoint
    from ascinterp.cases.inputs import Inputs
    from ascinterp.cases.job import Job, LaunchResult
    from ascinterp.frontend import Source
    from ascinterp.lint_rules.config import Config
    from ascinterp.machine.events import Observer
    from ascinterp.operator_tests.search import OwnTest
    from ascinterp.outputs import OutputFile

MOST_ELEMENTS_IN_A_ROW = 1 << 22  # of a CSV file, in all its tensors


class PythonCall(NamedTuple):
    """One launch on the caller's own arrays, in place of a case."""

    source: Source
    config: Config
    kernel: str
    arguments: Sequence[Any]
    blocks: int | None
    tiling_key: int | None
    grid: int | Sequence[int] | None = None
    threads: int | Sequence[int] | None = None
    dynamic_ub: int | None = None


@dataclass(frozen=True, kw_only=True)
class Request:
    """None means "not given", so that the case file, the configuration or the operator's build may decide."""

    file: Path  # a source, a case file or an operator's folder
    more_files: Sequence[Path] = ()  # the program's other sources

    # How to compile it
    include_dirs: Sequence[str] = ()
    sdk: Sequence[str] = ()
    defines: Mapping[str, str] = field(default_factory=dict)
    arch: str | None = None
    auto_sync: bool | None = None

    # What to launch. Text is written as in a case file, which it overrides.
    case: Path | None = None
    kernel: str | None = None
    epilogue: str | None = None
    blocks: str | None = None
    grid: str | None = None
    threads: str | None = None
    dynamic_ub: str | None = None
    args: Mapping[str, str] = field(default_factory=dict)
    sizes: Mapping[str, str] = field(default_factory=dict)
    tiling_key: str | None = None
    seed: int | None = None
    program_arguments: Sequence[str] = ()  # for the file's own main()
    call: PythonCall | None = None

    # Which of an operator's own tests, if nothing above says what to launch
    tests: Sequence[str] = ()  # names, in which `*` stands for any text
    smallest: int | None = None  # how many rows of each file
    max_elements: int | None = None
    own_test: OwnTest | None = None  # one that the caller has found

    # How to run and judge it
    golden: str | None = None
    rtol: float | None = None
    atol: float | None = None
    strict: bool = False
    max_steps: int | None = None
    reference: bool = False
    is_stepped: bool = False  # observers see each statement; it implies `reference`
    watch: frozenset[tuple[str, int]] = frozenset()
    keep_going: bool = False
    baseline: Path | None = None
    counts_lines: bool = False  # fill the report's `coverage`; a file for it implies this
    profile: bool = False  # a page or a trace implies it

    # What to write
    saves: Sequence[tuple[str, str]] = ()  # an array's name, and a path in which `{size}` stands for that size
    html: Path | None = None
    trace: Path | None = None
    build_dir: Path | None = None
    coverage: Path | None = None
    update_baseline: bool = False
    caller_writes_baseline: bool = False  # from the report's `baseline_update`
    callers_outputs: Sequence[OutputFile] = ()  # the caller writes these, and they too must not be inputs
    callers_inputs: Sequence[Path] = ()  # the caller has read these, so no output may replace one

    @property
    def describes_launch(self) -> bool:
        named = (self.case, self.kernel, self.epilogue, self.blocks, self.golden, self.tiling_key, *self.simt_choices)
        return bool(self.args or self.sizes or self.saves) or any(value is not None for value in named)

    @property
    def simt_choices(self) -> tuple[str | None, ...]:
        return self.grid, self.threads, self.dynamic_ub

    def narrowed(self, point: SweepPoint) -> Request:
        """For one launch of its sweep. What the request itself says still wins."""
        sizes, blocks = {}, None
        for flag, value in zip(point.flags[::2], point.flags[1::2], strict=True):
            if flag == "--blocks":
                blocks = value
            else:
                name, _, sizes[name] = value.partition("=")
        return replace(self, sizes={**sizes, **self.sizes}, blocks=self.blocks or blocks)


@dataclass(frozen=True)
class Hooks:
    """How a caller follows a run while it lasts."""

    print: Callable[[str], object] = lambda text: sys.stdout.write(text)  # noqa: E731 - stdout may be replaced later
    observers: Callable[[], Sequence[Observer]] = tuple  # asked once for each launch
    on_point: Callable[[str, int, int], None] = lambda label, done, total: None  # noqa: E731 - before each of a sweep
    on_job: Callable[[Job], None] = lambda job: None  # noqa: E731 - once the source and the case are known
    on_inputs: Callable[[Inputs], None] = lambda inputs: None  # noqa: E731 - before each launch of a case
    on_outcome: Callable[[LaunchResult], None] = lambda outcome: None  # noqa: E731 - and after it
