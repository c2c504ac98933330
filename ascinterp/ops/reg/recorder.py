"""Records what a vector function's scalar code issues, as a trace in which each value is computed once."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.instructions import Instruction, Opcode
from ascinterp.machine.memory import Address, Buffer
from ascinterp.machine.numbers import UninitValue
from ascinterp.machine.stack import Stack
from ascinterp.machine.undefined import FIRST_GARBAGE, as_live
from ascinterp.ops.numerics import elementwise
from ascinterp.ops.numerics.control import Control
from ascinterp.ops.reg import forms
from ascinterp.ops.reg.forms import EVERY_BIT, ComputeNode, LaneMask, NodeKind, RegAccess, bytes_under
from ascinterp.spec.chips import REGISTER_BYTES

MAX_INSTRUCTIONS = 500_000  # in one call of a vector function
COUNTER_BYTES = 8  # the pool of scalars starts with the AR register as the call finds it
ANY_MASK = (0, EVERY_BIT)
_new = tuple.__new__  # makes a named tuple in half the time that its own constructor takes


class Node(NamedTuple):
    form: NodeKind
    inputs: tuple[int, ...]  # earlier nodes, by position
    stack: Stack
    buffer: int = 0  # for an access, which of the call's buffers it goes through
    offset: int = 0  # into UB, or into the pool of scalars


class Register(NamedTuple):
    """The value of a RegTensor or a MaskReg."""

    node: int
    number: int  # which variable holds it
    owner: object  # registers do not outlive their vector function
    width: int  # of the node


NO_REGISTER = Register(0, 0, None, 0)


class Parameter(NamedTuple):
    """A number passed to a vector function that only ever hands it to instructions."""

    position: int
    value: Any


class Shown(NamedTuple):
    """A register on a watched line. For a mask, `step` is the bits that a lane takes."""

    name: str
    node: int
    dtype: DType | None
    step: int


class Printout(NamedTuple):
    """Text that can be made only once these nodes have values. It is given their bytes, end to end."""

    nodes: tuple[int, ...]
    text: Callable[[bytes], str]


class Recorder:
    def __init__(self, core: Core, buffers: dict[Buffer, int]) -> None:
        self.core = core
        self.control = core.state(Control)
        self.mode = self.control.key
        self.token = object()
        self.buffers = buffers  # each one's position; those that the arguments reach come first
        self.nodes: list[Node] = []
        self.instructions: list[Instruction] = []
        self.bounds: dict[int, tuple[int, int]] = {}  # of a mask: the bits that are set, and those that may be
        self.pool = bytearray(COUNTER_BYTES)
        self.pool_tags: dict[
            int, tuple[int, int]
        ] = {}  # by offset, the size and tag of each number that nothing initialised
        self.parameters: dict[tuple[int, DType], int] = {}  # where in the pool each Parameter is
        self.is_repeatable = True  # the same arguments would give the same trace
        self.watching = bool(core.machine.settings.watch)
        self.watched: list[tuple[Stack, list[Any] | Printout]] = []
        self.counter: int | None = None  # the node that holds the AR register, once it is touched
        self.squeezed: int | None = None  # the bytes that Squeeze kept, until a store adds them to AR
        self.unflushed: dict[object, Callable[[], None]] = {}  # what becomes of each held tail if it is never written
        self.spoilers: set[int] = set()
        self.moved = 0
        self._earlier_turns = core.steps - core.fuel
        self._pure: dict[tuple[NodeKind, tuple[int, ...]], int] = {}
        self._scalars: dict[object, int] = {}
        self._masks: dict[int, int] = {}
        self._numbers: dict[object, int] = {}

    # Values.

    def emit(self, form: NodeKind, inputs: tuple[int, ...], buffer: int = 0, offset: int = 0) -> int:
        self.nodes.append(_new(Node, (form, inputs, self.core.stack, buffer, offset)))
        return len(self.nodes) - 1

    def node(self, form: NodeKind, *inputs: int) -> int:
        node = self._pure.get((form, inputs))
        if node is None:
            node = self._pure[form, inputs] = self.emit(form, inputs)
        return node

    def zeroes(self, width: int) -> int:
        return self.node(forms.constant(bytes(width)))

    def undefined(self, width: int, what: str) -> int:
        return self.node(forms.constant(bytes(width), what))

    def scalar(self, value: Any, dtype: DType) -> int:
        if type(value) is Parameter:
            slot = (value.position, dtype)
            node = self.pooled(encode(value.value, dtype), key=slot)
            self.parameters[slot] = self.nodes[node].offset
            return node
        if type(value) is UninitValue:
            origin = value.origin
            tag = origin if isinstance(origin, int) else self.core.machine.origins.tag(origin, self.core.stack, False)
            return self.pooled(encode(value.value, dtype), as_live(tag) or FIRST_GARBAGE)
        if not value or isinstance(value, tuple):  # equality would not tell the zeroes apart
            return self.pooled(encode(value, dtype))
        key = value, dtype.name
        if key not in self._scalars:
            self._scalars[key] = self.pooled(encode(value, dtype))
        return self._scalars[key]

    def pooled(self, data: bytes, tag: int = 0, key: object = None) -> int:
        key = key or (data, tag)
        if key not in self._scalars:
            self._scalars[key] = self.emit(forms.scalar(len(data)), (), 0, len(self.pool))
            if tag:
                self.pool_tags[len(self.pool)] = (len(data), tag)
            self.pool += data
        return self._scalars[key]

    def blend(self, gate: LaneMask, mask: int, chosen: int, other: int) -> int:
        if bytes_under(gate, self.bounds.get(mask, ANY_MASK)[0]) + 1 == 1 << gate.lanes * gate.size:
            return chosen
        form, before = forms.blend(gate), self.nodes[other]
        if before.form is form and before.inputs[0] == mask:  # so merging in a loop makes no chain
            other = before.inputs[2]
        return self.node(form, mask, chosen, other)

    # Masks. Most are decided by scalar code alone, and so are known here.

    def mask(self, bits: int) -> int:
        node = self._masks.get(bits)
        if node is None:
            node = self._masks[bits] = self.node(forms.constant_mask(bits))
            self.bounds[node] = (bits, bits)
        return node

    def blend_masks(self, gate: LaneMask, mask: int, chosen: int, other: int) -> int:
        sure, may = (bytes_under(gate, bits) for bits in self.bounds.get(mask, ANY_MASK))
        (a_sure, a_may), (b_sure, b_may) = self.bounds.get(chosen, ANY_MASK), self.bounds.get(other, ANY_MASK)
        bounds = sure & a_sure | ~may & b_sure, may & a_may | ~sure & b_may
        return self._bounded(bounds, lambda: self.blend(gate, mask, chosen, other))

    def move_masks(self, form: ComputeNode, *masks: int) -> int:
        """Apply a form that can only set more bits when its inputs have more."""
        sure, may = zip(*(self.bounds.get(mask, ANY_MASK) for mask in masks), strict=True)
        return self._bounded((_on_bits(form, sure), _on_bits(form, may)), lambda: self.node(form, *masks))

    def _bounded(self, bounds: tuple[int, int], make: Callable[[], int]) -> int:
        if bounds[0] == bounds[1]:
            return self.mask(bounds[0])
        node = make()
        self.bounds[node] = bounds
        return node

    # Memory.

    def access(self, form: RegAccess, buffer: Buffer, offset: int, *inputs: int) -> int:
        self.moved += form.width
        if buffer not in self.buffers:  # the arguments do not lead to it, so another core could not find its own
            self.buffers[buffer] = len(self.buffers)
            self.is_repeatable = False
        return self.emit(form, inputs, self.buffers[buffer], offset)

    def mark_uninit(self, form: RegAccess, buffer: Buffer, offset: int, *inputs: int) -> None:
        """A store that no instruction makes: it marks bytes that the hardware would not have written."""
        self.spoilers.add(self.emit(form, inputs, self.buffers[buffer], offset))

    def locate(self, address: Any, alignment: int) -> tuple[Buffer, int]:
        """The buffer and UB offset of an instruction's pointer, checked."""
        core = self.core
        if type(address) is Address and address.buffer.memory.kind == "UB" and address % alignment == 0:
            return address.buffer, int(address)
        site = core.stack[0]
        if not isinstance(address, Address):
            raise core.fault("out-of-bounds", f"{site.callee} is given a pointer that points into no buffer")
        buffer = address.buffer
        if buffer.memory.kind != "UB":
            message = f"{site.callee} needs a UB address, but `{buffer.name}` is in {buffer.memory.kind}"
            raise core.fault("bad-argument", message, help="copy the data to UB first")
        core.stumble(
            "misaligned",
            f"{site.callee} needs an address that is a multiple of {alignment} bytes",
            label=f"UB {int(address):#06x}, {int(address) - buffer.named.start} bytes into `{buffer.name}`",
            help="use Load or Store, or LoadUnAlign or StoreUnAlign, which take any element's address"
            if alignment > 8
            else "give it the address of a whole element",
        )
        return buffer, int(address)

    # Instructions.

    def write(self, old: Register | None, node: int, role: str) -> Register:
        """The new value of a variable. A fresh one is told apart by where it is first written."""
        before, number, owner, room = old or NO_REGISTER
        width = self.nodes[node].form.width
        if owner is not self.token:
            number = self._numbers.setdefault((self.core.stack, role), len(self._numbers) + 1)
        elif room > width:  # a pair, cast to its first register
            high = self.node(forms.take(REGISTER_BYTES // 4, 4, 1, 2), before)
            node, width = self.node(forms.zip_lanes(room, 4), node, high), room
        sure, may = self.bounds.get(node, ANY_MASK)
        return _new(Register, (node, -abs(number) if sure == may else abs(number), self.token, width))

    def log(self, opcode: Opcode, reads: tuple[int, ...] = (), writes: tuple[int, ...] = ()) -> None:
        core = self.core
        turns = core.steps - core.fuel - self._earlier_turns
        fields = opcode, core.stack, reads, writes, self.moved, len(self.nodes), turns
        self.instructions.append(_new(Instruction, fields))
        self.moved = 0
        if len(self.instructions) > MAX_INSTRUCTIONS:
            message = f"one call of a vector function ran more than {MAX_INSTRUCTIONS:,} instructions"
            raise self.core.fault("limit", message, help="check that the loop's counter can reach its bound")


def recorder_of(core: Core) -> Recorder:
    recorder: Recorder | None = core.vf
    if recorder is None:
        message = f"Reg::{core.stack[0].callee} is used outside a vector function"
        raise core.fault("reg-outside-vf", message, help="move it into a __simd_vf__ function, called by asc_vf_call")
    return recorder


def encode(value: Any, dtype: DType) -> bytes:
    """A C++ number, converted to a register's element type."""
    if dtype.kind == "bool":
        value = bool(value)
    elif dtype.kind != "float" and isinstance(value, float) and value - value != 0:
        value = 0  # C++ gives infinity and NaN no integer value
    return elementwise.scalar(value, dtype).tobytes()


@lru_cache(4096)
def _on_bits(form: ComputeNode, masks: tuple[int, ...]) -> int:
    return forms.to_bits(form.compute(*[forms.from_bits(bits, REGISTER_BYTES)[None] for bits in masks]))
