"""One call of a function by the lanes of a gang."""

from __future__ import annotations

from typing import Any

from ascinterp import ir
from ascinterp.interpreter.simt.block import ThreadBlock
from ascinterp.interpreter.simt.local_objects import LocalObject
from ascinterp.interpreter.simt.values import LaneValue, ThreadMask
from ascinterp.machine.stack import Stack


class LaneFrame:
    __slots__ = ("alive", "block", "continued", "entered", "mask", "objects", "result", "returned", "stack", "values")

    def __init__(self, block: ThreadBlock, mask: ThreadMask, stack: Stack | None, slots: int) -> None:
        self.block = block
        self.stack = stack  # of the call
        self.entered = mask
        self.mask: Any = mask  # the lanes that are active; None once they have all jumped
        self.continued: ThreadMask | None = None  # those that wait for the innermost loop's step
        self.returned: ThreadMask | None = None
        self.result: LaneValue = None
        self.values: list[LaneValue] = [None] * slots  # for a local object, its pointer
        self.alive = [mask] * slots  # the lanes that declared each variable. No other can read it
        self.objects: dict[int, LocalObject] = {}

    def declare_object(self, slot: int, variable: ir.Var, alive: ThreadMask) -> LocalObject:
        """It keeps its address from one turn of a loop to the next."""
        if known := self.objects.get(slot):
            known.cells, known.alive = {}, alive
            return known
        made = self.objects[slot] = LocalObject(self.block, variable.type, variable.name, alive)
        self.values[slot] = self.block.targets.pointer(made)
        return made
