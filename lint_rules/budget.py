"""Buffers must fit in on-chip memory."""

from collections.abc import Hashable
from typing import NamedTuple

from ascinterp import ir
from ascinterp.lint_rules.analysis.facts import static_bounds
from ascinterp.lint_rules.analysis.sdk import memory_of
from ascinterp.lint_rules.analysis.state import LintSite, PathState
from ascinterp.lint_rules.analysis.step import Step, finding_at
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import Rule
from ascinterp.spec.chips import IN_RESERVE, whole_blocks

ALLOCATIONS = ("tpipe.InitQueue", "tpipe.InitTBuf", "tpipe.InitBufPool", "allocator.Alloc")
RESETS = ("tpipe.Reset", "tpipe.Destroy", "tpipe.DestroyWithoutPipeAll", "tpipe.New", "tpipe.Init")
KERNEL = "kernel"  # owns what a TPipe hands out, and the arrays. Each allocator starts again at address 0


class BudgetItem(NamedTuple):
    """The key of a note, whose value is a size. What only some paths allocate is lost when they join."""

    owner: Hashable
    memory: str
    name: str
    identity: Hashable


class PoolSize(NamedTuple):
    """The key of a note, whose value is the size of a TBufPool."""

    pool: Hashable


class MemoryBudget(Rule):
    names = ("ub-overflow",)
    watches = ("tpipe.", "allocator.Alloc")
    balances = ALLOCATIONS

    def visit(self, step: Step) -> None:
        notes = step.state.notes
        if step.op in RESETS:
            for key in [key for key in notes if isinstance(key, BudgetItem) and not isinstance(key.identity, ir.Var)]:
                del notes[key]
        if step.op in ("tpipe.ResetPool", "tpipe.InitBufPool", "tpipe.SetPoolAddress"):
            self._empty_pool(step)
        if step.op not in ALLOCATIONS or "shared" in step.call.arguments:
            return
        parameter = next(name for name in ("queue", "buffer", "pool", "self") if name in step.call.arguments)
        memory = memory_of(step.call.arguments[parameter].type)
        owner: Hashable
        owner, name = KERNEL, step.named(parameter, "a buffer")
        if parameter == "self":
            owner, name = step.value("self"), f"`{step.call.target}`" if step.call.target else "a tensor"
        elif step.handle("self") == "TBufPool":
            owner = PoolSize(step.value("self")) if PoolSize(step.value("self")) in notes else None
        if memory in self.program.chip.memories and owner is not None:
            number = sum(isinstance(key, BudgetItem) for key in notes)
            self._allocate(step.run, step.state, step.site, BudgetItem(owner, memory, name, number), _size(step))

    def _empty_pool(self, step: Step) -> None:
        notes, is_new = step.state.notes, step.op == "tpipe.InitBufPool"
        pool = step.value("pool" if is_new else "self")
        for key in [key for key in notes if isinstance(key, BudgetItem) and isinstance(key.owner, PoolSize)]:
            if pool is None or key.owner == PoolSize(pool):
                del notes[key]
        if is_new and pool is not None and isinstance(size := step.number("bytes"), int):
            notes[PoolSize(pool)] = whole_blocks(size)
        elif is_new:
            notes.pop(PoolSize(pool), None)

    def declare(self, run: PathWalk, state: PathState, declaration: ir.Declare) -> None:
        array = declaration.variable
        allocation = BudgetItem(KERNEL, "UB", f"`{array.name}`", array)
        if array.space == "ubuf" and allocation not in state.notes:
            self._allocate(run, state, run.site(declaration.location), allocation, whole_blocks(array.type.size))

    def _allocate(self, run: PathWalk, state: PathState, site: LintSite, new: BudgetItem, size: int) -> None:
        state.notes[new] = size
        sizes = [
            (key.name, each) for key, each in state.notes.items() if isinstance(key, BudgetItem) and key[:2] == new[:2]
        ]
        capacity, total = run.chip.memories[new.memory], sum(each for _, each in sizes)
        finding, place = None, new.memory
        if isinstance(new.owner, PoolSize):
            capacity, place = state.notes[new.owner], "its pool"
        hard_limit = run.chip.physical_ub if place == "UB" and new.owner != KERNEL else capacity
        if total - size <= capacity < total or total - size <= hard_limit < total:
            is_certain, left = total > hard_limit, max(capacity - total + size, 0)
            finding = finding_at(
                site,
                "ub-overflow",
                f"{new.name} does not fit in {place}: buffers need {total:,} bytes, and there are {capacity:,}",
                exemption="" if is_certain else "reserved-top-of-ub",
                label=f"takes {size:,} bytes, and {left:,} are left" if is_certain else IN_RESERVE,
                detail="\n".join(f"{each:>10,}  {name.strip('`')}" for name, each in sizes if each),
                help=f"save {total - capacity:,} bytes: use a smaller tile, or fewer buffers",
            )
        run.verdicts.judge(("budget", site.location, run.stack), state, finding, cause=None)


def _size(step: Step) -> int:
    """The least that an allocation takes, which is 0 if its size is unknown."""

    def least(name: str) -> int:
        return int(max(static_bounds(step.number(name))[0], 0))

    if step.op != "allocator.Alloc":
        return whole_blocks(least("bytes")) * (least("count") if step.op == "tpipe.InitQueue" else 1)
    element = step.call.statics.get("T")
    if isinstance(element, ir.Scalar) and element.kind != "packed":
        return whole_blocks(least("count") * element.size)
    return 0
