"""What all Reg calls share: reading their registers, and logging them.

An instruction is a function of a `RegCall`, run once per call site, that returns a builder. The builder adds nodes
to the trace, and returns a node for each register written, then whatever else the header says is written back.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, DType, dtype_of
from ascinterp.machine.events import WatchedOperand
from ascinterp.machine.instructions import Opcode
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.forms import LaneMask
from ascinterp.ops.reg.recorder import ANY_MASK, NO_REGISTER, Recorder, Register, Shown, recorder_of
from ascinterp.ops.registry import staged
from ascinterp.spec.chips import REGISTER_BYTES


class RegType(NamedTuple):
    """A register's type. A pair of registers is held as one value of twice the width, in the order of memory."""

    dtype: DType
    width: int = REGISTER_BYTES
    is_mask: bool = False

    @property
    def size(self) -> int:
        return self.dtype.size

    @property
    def lanes(self) -> int:
        return self.width // self.dtype.size

    @property
    def gate(self) -> LaneMask:
        return LaneMask(self.lanes, self.size, REGISTER_BYTES // self.lanes)


MASK = RegType(DTYPES["bool"], is_mask=True)


class RegCall(NamedTuple):
    """What is fixed at a call site."""

    op: str
    dst: RegType
    a: RegType
    b: RegType
    has: frozenset[str]  # the registers that this overload takes
    statics: dict[str, Any]
    control: Control


class Operands:
    """What one call passes. Registers are given as their nodes."""

    __slots__ = ("a", "addr", "b", "c", "count", "dst", "held", "mask", "offset", "reads", "scalar", "step", "stride")
    a: int
    b: int
    c: int
    mask: int
    dst: Register | None
    reads: list[int]
    addr: Any
    count: Any
    held: Any
    offset: Any
    scalar: Any
    step: Any
    stride: Any

    def read(self, recorder: Recorder, register: Register | None, lanes: RegType, role: str) -> int:
        node, number, owner, width = register or NO_REGISTER
        if owner is not recorder.token:
            name = recorder.core.stack[0].names.get(role)
            return recorder.undefined(lanes.width, f"register `{name}`" if name else "a register")
        self.reads.append(number)
        if width == lanes.width:
            return node
        # A cast between a pair and a single register. The first of a pair holds the low half of each element.
        if width > lanes.width:
            return recorder.node(forms.take(REGISTER_BYTES // 4, 4, 0, 2), node)
        unknown = recorder.undefined(REGISTER_BYTES, "the second register of a pair")
        return recorder.node(forms.zip_lanes(lanes.width, lanes.size // 2), node, unknown)

    def old(self, recorder: Recorder, lanes: RegType) -> int:
        """What `dst` held before."""
        return self.read(recorder, self.dst, lanes, "dst")


Build = Callable[[Recorder, Operands], Any]
Define = Callable[[RegCall], Build]

_DEFINITIONS: dict[str, tuple[Define, str]] = {}
_SOURCES, _TARGETS = ("a", "b", "c", "mask"), ("dst", "dst1", "carry")


def instruction(*names: str, unit: str = "compute") -> Callable[[Define], Define]:
    def register(define: Define) -> Define:
        _DEFINITIONS.update(dict.fromkeys(names, (define, unit)))
        staged(*(f"reg.{name}" for name in names))(_stage)
        return define

    return register


def masked(call: RegCall, unmasked: Build) -> Build:
    """A builder whose inactive lanes become zero, or under MERGING keep what `dst` held."""
    if "mask" not in call.has:
        return unmasked
    dst, gate, merges = call.dst, call.dst.gate, call.statics["mode"] == "MERGING"
    every_lane = forms.bits_over(gate, (1 << dst.width) - 1)

    def build(recorder: Recorder, x: Operands) -> int:
        if not merges and recorder.bounds.get(x.mask, ANY_MASK)[0] & every_lane == every_lane:
            return unmasked(recorder, x)  # type: ignore[no-any-return]
        other = x.old(recorder, dst) if merges else recorder.zeroes(dst.width)
        return recorder.blend(gate, x.mask, unmasked(recorder, x), other)

    return build


@cache
def _lanes(handle: ir.Handle) -> RegType:
    element, registers = handle.arguments.get("T"), handle.arguments.get("registers")
    if not isinstance(element, ir.Type):
        return MASK
    return RegType(dtype_of(element), REGISTER_BYTES * (2 if registers == 2 else 1))


def _stage(
    op: str,
    dst_handle: ir.Handle | None = None,
    dst1_handle: ir.Handle | None = None,
    carry_handle: ir.Handle | None = None,
    a_handle: ir.Handle | None = None,
    b_handle: ir.Handle | None = None,
    c_handle: ir.Handle | None = None,
    mask_handle: ir.Handle | None = None,
    addr_type: DType | None = None,
    T: DType | None = None,  # noqa: N803 - the template parameter's name
    mode: str = "ZEROING",
    dist: str = "",
    post: str = "",
    layout: str = "",
    saturation: str = "",
    rounding: str = "",
    relation: str = "",
    part: str | int = "",
    kind: str = "",
    order: str = "",
    store: str = "",
    subnormals: bool = False,
) -> Callable[..., Any]:
    statics = dict(locals())
    types = {role: _lanes(handle) for role in _SOURCES + _TARGETS if (handle := statics[f"{role}_handle"])}
    define, unit = _DEFINITIONS[op]
    data = next((lanes for lanes in types.values() if not lanes.is_mask), None)
    variant = str(types["dst"].dtype) if op == "Cast" else dist or kind or "MERGING" * (mode == "MERGING")
    variant = variant or "SUBNORMALS" * subnormals
    opcode = Opcode(op, unit, data and data.dtype, variant)

    def builder(recorder: Recorder) -> Build:
        dst, a, b = (types.get(role, MASK) for role in ("dst", "a", "b"))
        return define(RegCall(op, dst, a, b, frozenset(types), statics, recorder.control))

    return _runner(opcode, types, builder)


def _runner(opcode: Opcode, types: dict[str, RegType], builder: Callable[[Recorder], Build]) -> Callable[..., Any]:
    builders: dict[object, Build] = {}  # by the state of the CTRL register
    a_lanes, b_lanes, c_lanes, mask_lanes = map(types.get, _SOURCES)
    targets = [role for role in _TARGETS if role in types]

    def run(
        core: Core,
        dst: Register | None = None,
        dst1: Register | None = None,
        carry: Register | None = None,
        a: Register | None = None,
        b: Register | None = None,
        c: Register | None = None,
        mask: Register | None = None,
        scalar: Any = None,
        addr: Any = None,
        offset: Any = 0,
        step: Any = None,
        stride: Any = None,
        count: Any = None,
        held: Any = None,
    ) -> Any:
        recorder = core.vf or recorder_of(core)
        build = builders.get(recorder.mode) or builders.setdefault(recorder.mode, builder(recorder))
        x = Operands()
        x.reads, x.dst, x.scalar = [], dst, scalar
        x.addr, x.offset, x.step = addr, offset, step
        x.stride, x.count, x.held = stride, count, held
        if a_lanes:
            x.a = x.read(recorder, a, a_lanes, "a")
        if b_lanes:
            x.b = x.read(recorder, b, b_lanes, "b")
        if c_lanes:
            x.c = x.read(recorder, c, c_lanes, "c")
        if mask_lanes:
            x.mask = x.read(recorder, mask, mask_lanes, "mask")
        built = build(recorder, x)
        if type(built) is int:
            written = recorder.write(dst, built, "dst")
            recorder.log(opcode, tuple(x.reads), (written.number,))
            if not recorder.watching:
                return written
            results: list[Any] = [written]
        elif not built and stride is None:
            recorder.log(opcode, tuple(x.reads))
            results = []
        else:
            results = list(built or ())
            for index, role in enumerate(targets):
                results[index] = recorder.write(dst if role == "dst" else dst1 or carry, results[index], role)
            logged = opcode if stride is None else opcode._replace(stride=int(stride) & 0xFFFF)
            recorder.log(logged, tuple(x.reads), tuple([result.number for result in results[: len(targets)]]))
        if recorder.watching and core.machine.settings.watches(core.stack[0].location):
            nodes = {role: result.node for role, result in zip(targets, results, strict=False)}
            _watch(recorder, x, types, nodes | {role: getattr(x, role) for role in _SOURCES if role in types})
        return results[0] if len(results) == 1 else tuple(results) or None

    return run


def _watch(recorder: Recorder, x: Operands, types: dict[str, RegType], nodes: dict[str, int]) -> None:
    names = recorder.core.stack[0].names
    step = next((lanes.gate.step for lanes in types.values() if not lanes.is_mask), 1)
    operands: list[Any] = []
    for role, node in nodes.items():
        name = names.get(role, role)
        if role in _TARGETS and name in [names.get(source) for source in _SOURCES]:
            name += " (after)"
        operands.append(Shown(name, node, None if types[role].is_mask else types[role].dtype, step))
    for role in ("addr", "scalar", "step", "stride", "count"):
        if (value := getattr(x, role)) is not None:
            operands.append(WatchedOperand(names.get(role, role), value))
    recorder.watched.append((recorder.core.stack, operands))
