"""Compare, which gives a bit for each element, Select, which reads such bits, and the register between them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import repeatable
from ascinterp.ops.numerics.elementwise import function
from ascinterp.ops.numerics.formats import bits_of
from ascinterp.ops.own_order import order_after, order_before
from ascinterp.ops.registry import op
from ascinterp.ops.scratch import destroy
from ascinterp.ops.vector.lanes import Lanes, first_lanes, whole_repeats
from ascinterp.ops.vector.masks import Mask, lanes_for
from ascinterp.ops.vector.operands import (
    Constant,
    Operand,
    Tags,
    issue,
    leading,
    load,
    source,
    strides_of,
    width_of,
    worst,
)
from ascinterp.ops.vector.overlap import check_in_place
from ascinterp.spec.rows.vector.forms import MOST_REPEATS

BYTE = DTYPES["uint8"]
REGISTER_BYTES = 16


class CompareRegister:
    """128 bits. Only pipe V's operations touch it, in their turn."""

    def __init__(self, core: Core) -> None:
        self.data = np.zeros(REGISTER_BYTES, np.uint8)
        unset = core.machine.origins.tag("the comparison register", core.stack, is_padding=False)
        self.tags: Tags = np.full(REGISTER_BYTES, unset, np.uint8)

    def load(self, pipe: Pipe) -> tuple[Array, Tags]:
        return self.data, self.tags

    def store(self, pipe: Pipe, data: Array, tags: Tags = None) -> None:
        self.data = np.append(data, np.zeros(REGISTER_BYTES - data.size, np.uint8))
        self.tags = None if tags is None else np.append(tags, np.zeros(REGISTER_BYTES - data.size, np.uint8))


def _sources(
    core: Core, given: tuple[Any, ...], dtype: DType, lanes: Lanes, params: Any, scalar_index: int | None
) -> list[Operand | Constant]:
    return [
        source(core, each, f"src{place}", dtype, lanes, strides_of(params, f"src{place}"), place == scalar_index)
        for place, each in enumerate(given)
    ]


@op("vector.Compare")
def compare(
    core: Core,
    src0: Any,
    src1: Any,
    mode: str,
    dst: Tensor | None = None,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    params: Any = None,
    isSetMask: bool = True,
    scalarIndex: int | None = None,
) -> None:
    if core.kind == "cube":
        return
    first = src0 if isinstance(src0, Tensor) else src1
    lanes: Lanes | None
    if dst is not None and count is None and core.chip.compares_whole_repeats:
        lanes = whole_repeats(repeats % (MOST_REPEATS + 1), width_of(first.dtype))  # counter mode has no effect here
    else:
        sets_mask = isSetMask or count is not None
        lanes = lanes_for(core, first, count, mask, repeats, sets_mask)
    if lanes is None or not lanes.end:
        return
    if mode == "NE" and core.chip.has_ordered_not_equal:
        mode = "LT or GT"
    sources = _sources(core, (src0, src1), first.dtype, lanes, params, scalarIndex)
    target: Operand | CompareRegister
    if dst is None:
        lanes = lanes.only(0)
        sources = [each.only(core, 0) if isinstance(each, Operand) else each for each in sources]
        target = core.state(CompareRegister)
    else:
        target = Operand(core, dst, "dst", whole_repeats(lanes.repeats, lanes.width // 8), dtype=BYTE)
        check_in_place(core, target, *[each for each in sources if isinstance(each, Operand)])
    instructions = (*["Load" for each in sources if isinstance(each, Operand)], "Compare", f"Store {lanes.width // 8}")
    operation = _compare if dst is None else _compare_into_tensor
    issue(
        core, instructions, first.dtype, lanes.repeats, operation, function(mode, first.dtype), lanes, target, sources
    )


def _compare(pipe: Pipe, test: Any, lanes: Lanes, target: Any, sources: list[Operand | Constant]) -> None:
    (a, a_tags), (b, b_tags) = (each.load(pipe) for each in sources)
    tags = worst(a_tags, b_tags)
    if tags is not None:
        # Counts are routinely rounded up over padding, so a byte is undefined only if none of its bits is defined.
        live = lanes.spread(np.ones(lanes.live, np.uint8)).reshape(-1, 8).max(axis=1)
        tags = lanes.spread(np.broadcast_to(tags, lanes.live), 255).reshape(-1, 8).min(axis=1) * live
    target.store(pipe, np.packbits(lanes.spread(test(a, b)), bitorder="little"), tags)


@repeatable
def _compare_into_tensor(pipe: Pipe, *arguments: Any) -> None:
    _compare(pipe, *arguments)


@op("vector.Select")
def select(
    core: Core,
    dst: Tensor,
    src0: Any,
    mode: str,
    src1: Any = None,
    bits: Tensor | None = None,
    count: int | None = None,
    mask: Mask = None,
    repeats: int = 1,
    params: Any = None,
    isSetMask: bool = True,
    scalarIndex: int | None = None,
    destroyed: Sequence[Region] = (),
) -> None:
    if not (lanes := lanes_for(core, dst, count, mask, repeats, isSetMask)):
        return
    if core.chip.selects_through_scratch and bits is not None and src1 is not None:
        if destroyed:
            core.pipes["V"].issue(destroy, destroyed)
        core.pipes["V"].barrier()
    dtype = dst.dtype
    target = Operand(core, dst, "dst", lanes, strides_of(params, "dst"))
    if mode != "VSEL_TENSOR_SCALAR_MODE":
        scalarIndex = None
    elif scalarIndex is None and isinstance(src0, Tensor) and isinstance(src1, Tensor):
        scalarIndex = 1
    sources = _sources(core, (src0,) if src1 is None else (src0, src1), dtype, lanes, params, scalarIndex)
    check_in_place(core, target, *[each for each in sources if isinstance(each, Operand)])
    # In the first mode every repeat uses the same bits; otherwise the bits run on.
    reuses = mode == "VSEL_CMPMASK_SPR"
    last = min(lanes.end, (lanes.repeats - 1) * lanes.width + lanes.mask.bit_length())
    size = -(-(min(last, lanes.mask.bit_length()) if reuses else last) // 8)
    choices = None if bits is None else Operand(core, bits, "bits", first_lanes(size, 32), dtype=BYTE)

    def choose(pipe: Pipe) -> None:
        loaded = [each.load(pipe) for each in sources]
        if src1 is None:
            data, tags = core.state(CompareRegister).load(pipe)
            loaded.append((data[: dtype.size].view(dtype.numpy), None if tags is None else tags[:1]))
        data, tags = choices.load(pipe) if choices else _register_bits(pipe, size, reuses)
        chosen = _for_lanes(np.unpackbits(data, bitorder="little"), lanes, reuses).view(bool)
        (a, a_tags), (b, b_tags) = loaded
        tags = None if tags is None else _for_lanes(tags.repeat(8), lanes, reuses)
        if a_tags is not None or b_tags is not None:
            tags = worst(tags, np.where(chosen, *[np.uint8(0) if each is None else each for each in (a_tags, b_tags)]))
        target.store(pipe, np.where(chosen, bits_of(a), bits_of(b)), tags)

    loads = ["Load" for each in sources if isinstance(each, Operand)] + ["Load"] * (not reuses)
    uses_register = src1 is None or choices is None
    issue(core, (*loads, "Select", "Store"), dtype, lanes.repeats, choose if uses_register else repeatable(choose))


def _for_lanes(bits: Array, lanes: Lanes, reuses: bool) -> Array:
    return bits[lanes.positions() % lanes.width] if reuses else lanes.pick(bits)


def _register_bits(pipe: Pipe, size: int, reuses: bool) -> tuple[Array, Tags]:
    """The register holds the bits themselves, or else their address."""
    core = pipe.core
    data, tags = core.state(CompareRegister).load(pipe)
    if reuses:
        return data, tags
    if tags is not None and tags[:4].any():
        core.use_undefined(int(tags[:4].max()), "an address")
    return load(pipe, Region(core.memory("UB").whole, int(data.view(np.uint32)[0]), size), BYTE)


@op("vector.GetCmpMask", "vector.SetCmpMask")
def move_register(core: Core, op: str, dst: Any = None, src: Any = None) -> None:
    if core.kind == "cube":
        return
    role, tensor = ("dst", dst) if op == "GetCmpMask" else ("src", src)
    memory = leading(core, tensor, role, REGISTER_BYTES, BYTE)
    register = core.state(CompareRegister)
    target, origin = (memory, register) if op == "GetCmpMask" else (register, memory)
    order_before(core, f"vector.{op}")
    core.pipes["V"].issue(lambda pipe: target.store(pipe, *origin.load(pipe)))
    order_after(core, f"vector.{op}")
