"""Buffers must fit in on-chip memory."""

from ascinterp import ir
from ascinterp.chips import BLOCK_BYTES
from ascinterp.findings import Finding
from ascinterp.lint_rules.analysis.facts import static_bounds
from ascinterp.lint_rules.analysis.sdk import memory_of
from ascinterp.lint_rules.analysis.step import Step, finding_at
from ascinterp.lint_rules.program import Rule

ALLOCATIONS = ("tpipe.InitQueue", "tpipe.InitTBuf", "tpipe.InitBufPool", "allocator.Alloc")
RESETS = ("tpipe.Reset", "tpipe.Destroy", "tpipe.DestroyWithoutPipeAll", "tpipe.New", "tpipe.Init")
ALLOCATED = "allocated"


class MemoryBudget(Rule):
    """Each allocation is a note of the state. One whose size is unknown, or that only some paths make, counts as 0."""

    names = ("ub-overflow",)
    watches = ("tpipe.", "allocator.Alloc")
    balances = ALLOCATIONS

    def visit(self, step: Step) -> None:
        notes = step.state.notes
        if step.op in RESETS:
            step.state.notes = {key: note for key, note in notes.items() if not _is_allocation(key)}
        if step.op not in ALLOCATIONS or step.handle("self") == "TBufPool" or "shared" in step.call.arguments:
            return
        name = next(name for name in ("queue", "buffer", "pool", "self") if name in step.call.arguments)
        memory = memory_of(step.call.arguments[name].type)
        # Each allocator starts again at address 0.
        owner = step.value("self") if name == "self" else "TPipe"
        if memory not in self.program.chip.memories or owner is None:
            return
        earlier = [note for key, note in notes.items() if _is_allocation(key) and key[1:3] == (owner, memory)]  # type: ignore[index]
        target = f"`{step.call.target}`" if step.call.target else "a tensor"
        allocation = target if name == "self" else step.named(name, "a buffer"), _size(step)
        notes[ALLOCATED, owner, memory, step.call, step.run.stack, len(earlier)] = allocation
        step.judge("budget", self._overflow(step, memory, [*earlier, allocation]))

    def _overflow(self, step: Step, memory: str, allocations: list[tuple[str, int]]) -> Finding | None:
        capacity = self.program.chip.memories[memory]
        total = sum(size for _, size in allocations)
        name, last = allocations[-1]
        if not total - last <= capacity < total:
            return None
        return finding_at(
            step.site,
            "ub-overflow",
            f"{name} does not fit in {memory}: the buffers need {total:,} bytes, and there are {capacity:,}",
            label=f"takes {last:,} bytes, and {capacity - total + last:,} are left",
            detail="\n".join(f"{size:>10,}  {each.strip('`')}" for each, size in allocations if size),
            help=f"save {total - capacity:,} bytes: use a smaller tile, or fewer buffers",
        )


def _is_allocation(key: object) -> bool:
    return isinstance(key, tuple) and key[0] == ALLOCATED


def _size(step: Step) -> int:
    """The least that an allocation takes."""

    def least(name: str) -> int:
        return int(max(static_bounds(step.number(name))[0], 0))

    if step.op == "allocator.Alloc":
        element = step.call.statics.get("T")
        is_whole = isinstance(element, ir.Scalar) and element.kind != "packed"
        return _blocks(least("count") * element.size) if is_whole else 0  # type: ignore[union-attr]
    return _blocks(least("bytes")) * (least("count") if step.op == "tpipe.InitQueue" else 1)


def _blocks(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES
