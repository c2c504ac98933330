"""Follows a function on sample values, as one AIV of one block, and notes the addresses that it uses.

Comparing the two AIVs' addresses finds a missing or extra sub-block term however the arithmetic is written.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from ascinterp import ir
from ascinterp.lint_rules.accesses import COPIES
from ascinterp.lint_rules.analysis.arithmetic import is_integer
from ascinterp.lint_rules.analysis.expressions import Evaluator, moved
from ascinterp.lint_rules.analysis.index import Index
from ascinterp.lint_rules.analysis.sdk import Sdk, element_size
from ascinterp.lint_rules.analysis.state import LintSite, PathState
from ascinterp.lint_rules.analysis.step import Step, WalkObserver
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer, AbstractValue, BufferOwner, scale
from ascinterp.lint_rules.analysis.walk import Exits, PathWalk, TooComplex
from ascinterp.spec.chips import BLOCK_BYTES, Chip

BLOCKS = 2
MOST_STEPS = 30_000
TILE, WHOLE = 64, 256
ALL_OF_UB = AbstractBuffer("UB")  # the base of whatever is placed by its address
# What an unknown number is taken to be, by its name. A poor guess can only hide a fault.
_SAMPLES = (
    (re.compile(r"(core|block)s?_?(num|dim|count|cnt)|num_?(core|block)|cores$|blocks$", re.IGNORECASE), BLOCKS),
    (re.compile(r"offset|prefix|idx|index|start|begin", re.IGNORECASE), 0),
    (re.compile(r"base|tile|single|cur|stage|^size$|writeM|totalN", re.IGNORECASE), TILE),
)


class Given(NamedTuple):
    """What a pointer from outside points to. It is the same in every run."""

    name: str


class SampledUse(NamedTuple):
    call: Hashable  # the statement and the calls that led to it
    site: LintSite
    name: str
    base: Hashable
    start: int | None
    size: int | None  # from the first byte to the last
    is_write: bool


class SampledFlag(NamedTuple):
    site: LintSite
    is_set: bool
    flag: tuple[str, int] | None  # the event and the id, if they are certain


@dataclass
class SampledTrace:
    gm: list[SampledUse] = field(default_factory=list)
    ub: list[SampledUse] = field(default_factory=list)
    flags: list[SampledFlag] = field(default_factory=list)


def sample(function: ir.Function, chip: Chip, block: int, sub_block: int) -> SampledTrace | None:
    """None if some of the function could not be followed."""
    recorder = _Recorder(block, sub_block)
    run = _SampleRun(function, "vector", chip, Index(()), [Sdk(), recorder])
    run.is_kernel = True
    run.evaluator = _Sampler(run.evaluator.initialise)
    state = PathState()
    for observer in run.observers:
        observer.start(run, state)
    for parameter in function.parameters:
        run.evaluator.write(state, parameter, _sample(parameter.name, parameter.type))
    try:
        run.enter(function, function.location, [state], None)
    except (TooComplex, RecursionError):
        return None
    return None if run.met_opaque else recorder.trace


def _sample(name: str, type: ir.Type) -> AbstractValue:
    if isinstance(type, ir.Pointer):
        return AbstractPointer(Given(name), 0)
    if isinstance(type, ir.Scalar) and is_integer(type) and type.size > 1 and not isinstance(type, ir.Enum):
        return next((value for pattern, value in _SAMPLES if pattern.search(name)), WHOLE)
    return None


class _Sampler(Evaluator):
    def value(self, state: PathState, expr: ir.Expr) -> AbstractValue:
        self._fill(state, expr)
        if isinstance(expr, ir.Offset):
            return moved(
                _as_address(self.value(state, expr.pointer)), scale(self.number(state, expr.index), expr.scale)
            )
        if isinstance(expr, ir.Convert) and isinstance(expr.type, ir.Pointer) and is_integer(expr.operand.type):
            return _as_address(self.value(state, expr.operand))
        return super().value(state, expr)

    def assign(self, state: PathState, target: ir.Place, source: ir.Expr) -> None:
        self._fill(state, source)
        super().assign(state, target, source)

    def _fill(self, state: PathState, expr: ir.Expr) -> None:
        """Give a struct from outside its samples, when it is first read or copied."""
        address = self.address(state, expr) if isinstance(expr, ir.Member | ir.Deref) else None
        if address and isinstance(address.base, Given) and isinstance(address.offset, int):
            name = expr.field.name if isinstance(expr, ir.Member) else ""
            _store_samples(state, address.base, address.offset, name, expr.type)


def _as_address(value: AbstractValue) -> AbstractValue:
    return AbstractPointer(ALL_OF_UB, value) if isinstance(value, int) else value


def _store_samples(state: PathState, base: Given, offset: int, name: str, type: ir.Type) -> None:
    if isinstance(type, ir.Struct):
        for part in type.named_fields():
            _store_samples(state, base, offset + part.offset, part.name, part.type)
    elif name and offset not in state.memory.get(base, {}) and (value := _sample(name, type)) is not None:
        state.store(base, offset, type.size, value)


class _SampleRun(PathWalk):
    """Runs a loop for as long as its condition is known. In a vector function, one iteration shows the addresses."""

    reuses = False

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise TooComplex

    def _loop(self, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
        if loop.kind == "switch":
            return super()._loop(loop, states)
        outer, finals = self.exits, []
        while states:
            self.spend(1)
            states, leaving, has_split = self.fork(loop.condition, self.block(loop.test, states))
            if has_split and not self.vf_depth:
                raise TooComplex
            inner = self.exits = Exits(returns=outer.returns, result=outer.result)
            states = self.block(loop.body, states)
            states = self.block(loop.step, states + inner.continues)
            self.exits = outer
            finals += leaving + inner.breaks
            if self.vf_depth:
                return (states or finals)[:1]
        return finals


class _Recorder(WalkObserver):
    watches = ("",)

    def __init__(self, block: int, sub_block: int) -> None:
        self.trace = SampledTrace()
        self._storage: dict[Hashable, Hashable] = {ALL_OF_UB: ALL_OF_UB}
        self._grid = {
            **{"GetBlockIdx": 2 * block + sub_block, "get_block_idx": block, "GetBlockNum": BLOCKS},
            **{"GetSubBlockIdx": sub_block, "GetSubBlockNum": 2},
        }

    def visit(self, step: Step) -> None:
        family, _, name = step.op.partition(".")
        if family == "system" and name in self._grid:
            step.result = self._grid[name]
        elif step.op == "tensor.Place" and isinstance(step.result, AbstractPointer):
            self._storage[step.result.base] = ALL_OF_UB
        elif step.op in ("queue.AllocTensor", "allocator.Alloc") and isinstance(step.result, AbstractPointer):
            self._storage[step.result.base] = step.result.base
        elif step.op in ("sync.SetFlag", "sync.WaitFlag"):
            event, id = step.enumerator("event"), step.value("id")
            flag = (event, id) if event and isinstance(id, int) and not step.state.doubtful else None
            self.trace.flags.append(SampledFlag(_site(step), name == "SetFlag", flag))
        elif family == "tensor" and name in ("GetValue", "SetValue", "Element"):
            index, size = step.value("index"), element_size(step, "self")
            skip = index * size if isinstance(index, int) and size else None
            self._note(step, "self", name == "SetValue", size, skip)
        elif family == "reg" and "addr" in step.call.arguments:
            self._note(step, "addr", "Store" in name, None)
        elif family in ("copy", "copy_nd", "vector", "fill"):
            for parameter in sorted(step.call.arguments, key=lambda name: name.startswith("dst")):
                if step.handle(parameter) in ("LocalTensor", "GlobalTensor"):
                    self._note(step, parameter, parameter.startswith("dst"), _extent(step, parameter))

    def _note(self, step: Step, parameter: str, is_write: bool, size: int | None, skip: int | None = 0) -> None:
        pointer = _as_address(step.value(parameter))
        if isinstance(pointer, AbstractPointer):
            start = pointer.offset + skip if isinstance(pointer.offset, int) and skip is not None else None
            name = ir.name_of(step.call.arguments[parameter])
            access = SampledUse(
                (step.call, parameter, step.run.stack), _site(step), name, pointer.base, start, size, is_write
            )
            if isinstance(pointer.base, Given):
                self.trace.gm.append(access)
            elif isinstance(pointer.base, BufferOwner) or pointer.base in self._storage:
                self.trace.ub.append(access._replace(base=self._storage.get(pointer.base, pointer.base)))


def _site(step: Step) -> LintSite:
    """Without the frames of our own code that calls an epilogue."""
    location, stack = step.site
    is_driven = "global" not in stack[0].function.qualifiers  # by our entry point, through our driver
    return LintSite(location, stack[2:] if is_driven and len(stack) > 1 else stack)


def _extent(step: Step, side: str) -> int | None:
    """Of the GM side of a copy."""
    if step.op not in COPIES:
        return None
    if "count" in step.call.arguments:
        count, size = step.value("count"), element_size(step, side)
        return count * size if isinstance(count, int) and size else None
    rows, length, gap = (step.field("params", name) for name in ("blockCount", "blockLen", f"{side}Stride"))
    if not (isinstance(rows, int) and isinstance(length, int) and isinstance(gap, int)):
        return None
    return (rows * length + (rows - 1) * gap) * (1 if "Pad" in step.op else BLOCK_BYTES)
