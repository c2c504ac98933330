"""A tile that is split on M: offsets into GM need the sub-block term, and reads of the accumulator must not have it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.analysis.step import finding_at, related_at
from ascinterp.lint_rules.coverage import NOT_SAMPLED
from ascinterp.lint_rules.epilogues.classes import SUB_BLOCK, Epilogues
from ascinterp.lint_rules.epilogues.sampling import BLOCKS, Given, SampledTrace, SampledUse, sample
from ascinterp.lint_rules.program import Rule

FEWEST_BYTES = 16  # of half a tile's rows; less is a single value for each tile

Pair = tuple[SampledTrace, SampledTrace]  # the first AIV's and the second's


class SplitM(Rule):
    names = ("splitm-ub-offset", "splitm-row-offset")

    def check(self) -> Iterator[Finding]:
        if not self.program.chip.has_cube_to_ub:
            return
        epilogues = Epilogues.of(self.program)
        followed: set[ir.Function] = set()
        meant = list(filter(epilogues.is_meant, epilogues.found))
        for epilogue in meant if meant and self._delivery() in ("", "split") else ():
            if self._caller_splits(operators := epilogues.functions_of(epilogue)):
                continue
            if not (lives := [life for life in epilogues.lives if life.epilogue is epilogue]):
                self.program.give_up(operators, NOT_SAMPLED)
            for life in lives:
                followed.update(operators)
                yield from _ub_offsets(life.traces)
                yield from _row_offsets([life.traces])
        mixed = {function.location for function, core in self.program.kernels if core != "vector"}
        for kernel, core in self.program.kernels if mixed and self._delivery() == "split" else ():
            is_new = core != "cube" and followed.isdisjoint(self.program.reached_from([kernel]))
            if is_new and kernel.location in mixed:
                yield from self._check_kernel(kernel)

    def _caller_splits(self, operators: list[ir.Function]) -> bool:
        """Then the offset that the class is given may have the sub-block term already."""
        for function in self.program.functions:
            callees = [callee for call in self.program.calls(function) for callee in call.callees]
            if any(each in operators for each in callees) and any(each.op == SUB_BLOCK for each in callees):
                return True
        return False

    def _check_kernel(self, kernel: ir.Function) -> Iterator[Finding]:
        pairs = []
        for block in range(BLOCKS):
            first = sample(kernel, self.program.chip, block, 0)
            if not first or not (second := sample(kernel, self.program.chip, block, 1)):
                self.program.give_up([kernel], NOT_SAMPLED)
                return
            pairs.append((first, second))
        yield from _ub_offsets(pairs[0])
        yield from _row_offsets(pairs)

    def _delivery(self) -> str:
        """How the source's Fixpipe hands over a tile: "split" on M, "otherwise", or nothing if it has no Fixpipe."""
        statements = [each for function in self.program.functions for each in ir.walk(function.body)]
        modes = {
            _constant(each.value)
            for each in statements
            if isinstance(each, ir.Assign)
            and isinstance(each.target, ir.Member)
            and each.target.field.name == "dualDstCtl"
        } - {0}
        if modes:
            return "split" if modes <= {1, None} else "otherwise"
        has_fixpipe = any(isinstance(each, ir.Intrinsic) and "Fixpipe" in each.op for each in statements)
        return "otherwise" if has_fixpipe else ""


def _constant(expr: ir.Expr) -> int | float | None:
    while isinstance(expr, ir.Convert):
        expr = expr.operand
    return expr.value if isinstance(expr, ir.Const) else None


def _first_visits(accesses: Sequence[SampledUse]) -> dict[Hashable, SampledUse]:
    return {access.call: access for access in reversed(accesses)}


def _ub_offsets(pair: Pair) -> Iterator[Finding]:
    """The accumulator is what an AIV reads, from the start of UB or of a buffer, without having written there."""
    theirs = _first_visits(pair[1].ub)
    written: set[Hashable] = set()
    ours = _first_visits(pair[0].ub)
    for access in pair[0].ub:
        other = theirs.get(access.call)
        if access.is_write and not access.start:
            written.add(access.base)
        elif access is ours[access.call] and access.start == 0 and access.base not in written and other and other.start:
            message = f"the second AIV reads the accumulator {_named(access)}past its own rows"
            help = "each AIV has its half of the tile at the same UB address: drop the sub-block term here"
            yield finding_at(other.site, "splitm-ub-offset", message, "warning", help=help)
            return


def _row_offsets(pairs: Sequence[Pair]) -> Iterator[Finding]:
    arrays: dict[tuple[Hashable, bool], tuple[list[SampledUse], list[SampledUse]]] = defaultdict(lambda: ([], []))
    for pair in pairs:
        for sub_block, trace in enumerate(pair):
            for access in trace.gm:
                arrays[access.base, access.is_write][sub_block].append(access)
    split = [second[0] for first, second in arrays.values() if first and second and first[0].start != second[0].start]
    for first, second in arrays.values():
        if second and _starts(first) == _starts(second) and _skips_second_halves(first + second):
            access, name = second[0], second[0].base.name if isinstance(second[0].base, Given) else ""
            does = "write" if access.is_write else "read"
            example = sorted(split, key=lambda other: not other.is_write)[:1]
            yield finding_at(
                access.site,
                "splitm-row-offset",
                f"both AIVs {does} the first AIV's rows of `{name}`",
                "warning",
                related=tuple(related_at(other.site, "this offset has the sub-block term") for other in example),
                help="add GetSubBlockIdx() * halfM to the row",
            )


def _named(access: SampledUse) -> str:
    return f"`{access.name}` " if access.name else ""


def _starts(accesses: Sequence[SampledUse]) -> list[int | None]:
    return [access.start for access in accesses]


def _skips_second_halves(accesses: Sequence[SampledUse]) -> bool:
    """Whether the first stretch of bytes that is used is followed by about as many that are not, and then by more."""
    spans = sorted((each.start, each.start + each.size) for each in accesses if each.start is not None and each.size)
    if len(spans) < len(accesses):
        return False
    start, end = spans[0]
    for low, high in spans:
        if low > end:
            return end - start >= FEWEST_BYTES and 0.75 <= (low - end) / (end - start) <= 1.25
        end = max(end, high)
    return False
