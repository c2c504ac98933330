"""Finds what to start from: case files, the rows of an operator's tests, or guesses."""

import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ascinterp.case_search import kind_of
from ascinterp.cases.case import Case
from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.case_space import case_spaces
from ascinterp.explore.guesses import Guesser
from ascinterp.explore.hints import api_limits, short_texts
from ascinterp.explore.operator_space import Operator, OperatorSpace
from ascinterp.explore.sketch import Sketch, accepted, from_row
from ascinterp.explore.space import Space
from ascinterp.explore.ties import Ties
from ascinterp.explore.variations import retyped, with_other_attributes
from ascinterp.findings import Finding
from ascinterp.findings.text import plural
from ascinterp.frontend import Source
from ascinterp.host_code import host_code
from ascinterp.operator_tests.chips import chips_of
from ascinterp.operator_tests.rows import element_count
from ascinterp.operator_tests.scripts import OperatorScripts
from ascinterp.operator_tests.search import files_of, has_tests
from ascinterp.operator_tests.sheets import read_sheet
from ascinterp.operators import OperatorSource
from ascinterp.session import Hooks, Request, SourceCache
from ascinterp.session.jobs import make_job

MOST_ROWS = 32
MOST_VARIATIONS = 16  # of types, and as many of attributes


@dataclass
class Starts:
    source: Source
    spaces: list[Space] = field(default_factory=list)
    origins: list[str] = field(default_factory=list)  # as in "4 rows"
    operator: Operator | None = None
    refusal: str = ""  # why there is no space
    gaps: list[Finding] = field(default_factory=list)  # what kept the host code from being asked


def find_starts(request: Request, unread: Path | None, hooks: Hooks, sources: SourceCache) -> Starts:
    """`unread` is a case file that this call is to write."""
    job = make_job(request, hooks, sources)
    if job.rejected:
        raise KernelError(job.rejected)
    source = job.source.origin
    starts = Starts(source)
    is_named = bool(request.case) or request.file.suffix == ".toml"
    jobs = [job] if job.case.path else []
    if isinstance(source, OperatorSource) and not is_named:
        found = files_of(Path(source.entry.folder), (".toml",))
        paths = [path for path in found if path.resolve() != (unread and unread.resolve()) and kind_of(path) == "case"]
        jobs = [make_job(replace(request, file=path), hooks, sources) for path in paths]
        jobs = [each for each in jobs if os.path.samefile(each.source.path, source.path) and not each.case.expect]
    if request.sizes and not jobs:
        raise UsageError(f"--size holds a size of a case, and {request.file} has no case file")
    for each in jobs:
        starts.spaces += case_spaces(request, each)
    starts.origins += [plural(len(jobs), "case file")] * bool(jobs)
    if isinstance(source, OperatorSource) and not is_named:
        try:
            _add_operator(starts, request, source, job.case)
        except KernelError as error:
            starts.gaps = [] if jobs else error.findings
    elif not jobs:
        raise UsageError(f"{request.file} has no case file whose sizes could vary; `ascinterp run` prints one to edit")
    return starts


def _add_operator(starts: Starts, request: Request, source: OperatorSource, case: Case) -> None:
    folder = Path(source.entry.folder)
    sheets = [file for file in files_of(folder, (".csv",)) if has_tests(file)]
    can_vary = any(space.start for space in starts.spaces)
    if can_vary and not sheets:
        return
    code, names = host_code(source), [head.name for head in source.entry.text.kernels]
    name = request.kernel or (folder.name if folder.name in names or not names else names[0])
    base = Case(kernel=name if len(set(names)) > 1 else None, arch=source.entry.arch)
    starts.operator = operator = Operator(request, source, code, OperatorScripts(folder, name), base)
    operator.api_limits = api_limits(folder)
    chance = random.Random(request.seed or 0)
    bases = [Ties(code, sketch) for sketch in _rows(operator, sheets, chance)]
    starts.spaces += [OperatorSpace(operator, ties, is_own=True) for ties in bases]
    operator.has_rows = bool(bases)
    starts.origins += [plural(len(bases), "row")] * bool(bases)
    # A row that cannot be varied shows a precondition, which a guess would break.
    if not can_vary and all(tensor.size == 1 for ties in bases for tensor in ties.sketch.tensors):
        guesser = Guesser(code)
        guesses = [Ties(code, sketch) for sketch in guesser.sketches()]
        starts.spaces += [OperatorSpace(operator, ties) for ties in guesses]
        starts.origins += ["the operator's definition"] * bool(guesses)
        starts.refusal, bases = guesser.refusal, bases + guesses
    varied = _variations(operator, [ties for ties in bases if ties.start], chance)
    starts.spaces += [OperatorSpace(operator, Ties(code, sketch)) for sketch in varied]


def _rows(operator: Operator, sheets: Sequence[Path], chance: random.Random) -> Iterator[Sketch]:
    """Those that the host code accepts: the smallest, and a draw among the rest."""
    entry = operator.source.entry
    rows = [row for sheet in sheets for row in read_sheet(sheet) if row.is_enabled]
    rows = sorted((row for row in rows if entry.arch in chips_of(Path(entry.folder), row)), key=element_count)
    small, rest = rows[: MOST_ROWS // 2], rows[MOST_ROWS // 2 :]
    for row in small + chance.sample(rest, min(len(rest), MOST_ROWS // 2)):
        try:
            sketch = from_row(row, operator.code.definition)
        except UsageError:
            continue
        if accepted(operator.code, sketch, infers=False):
            yield sketch


def _variations(operator: Operator, bases: list[Ties], chance: random.Random) -> list[Sketch]:
    if not bases:
        return []
    code, texts = operator.code, short_texts(Path(operator.source.entry.folder))
    by_rank = {len(ties.start): ties for ties in reversed(bases)}
    others = [sketch for rank in sorted(by_rank)[:3] for sketch in with_other_attributes(code, by_rank[rank], texts)]
    others = chance.sample(others, min(len(others), MOST_VARIATIONS))
    known = {_types(ties.sketch) for ties in bases}
    by_types: dict[tuple[str, ...], list[Sketch]] = {}
    for sketch in (sketch for ties in bases[:8] for sketch in retyped(code, ties.sketch)):
        by_types.setdefault(_types(sketch), []).append(sketch)
    new = [chance.choice(sketches) for types, sketches in by_types.items() if types not in known]
    new = chance.sample(new, min(len(new), MOST_VARIATIONS))
    return others + [sketch for sketch in new if accepted(code, sketch, infers=False)]


def _types(sketch: Sketch) -> tuple[str, ...]:
    return tuple(own[0].type for own in (*sketch.inputs, *sketch.outputs) if own)
