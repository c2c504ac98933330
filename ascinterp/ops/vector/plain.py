"""A short way for what most lanewise calls are: each tensor is one aligned piece of UB, in place or well apart."""

from collections.abc import Sequence
from typing import Any

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DType
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.machine.tape import stackable
from ascinterp.ops.numerics.bits import Bitwise
from ascinterp.ops.numerics.elementwise import Compute
from ascinterp.ops.vector.lanes import Lanes
from ascinterp.ops.vector.operands import Constant, access_of, constant, issue, merge_tags, store, store_bits, worst

PlainSource = tuple[Region, DType] | Constant


def issue_if_plain(
    core: Core, steps: tuple[str, ...], compute: Compute, lanes: Lanes, dst: Tensor, inputs: Sequence[Any], dtype: DType
) -> bool:
    """Does nothing for any other call, a faulty one included. Numbers among the inputs have the type `dtype`."""
    count = lanes.end
    target = Region(dst.buffer, dst.offset, count * dst.dtype.size)
    sources: list[PlainSource] = []
    for each in inputs:
        if each is dst:
            region = target
        elif isinstance(each, Tensor):
            region = Region(each.buffer, each.offset, count * each.dtype.size)
            if each.dtype.bits < 8:
                return False
            meets = region.low < target.high and target.low < region.high
            if meets and (region.low != target.low or region.high != target.high):
                return False
        else:
            sources.append(constant(each, dtype))
            continue
        sources.append((region, each.dtype))
    if core.machine.events.instructions:  # nothing else needs them
        for each in inputs:
            if isinstance(each, Tensor):
                steps = (access_of("Load", each.dtype.bits * lanes.width), *steps)
        steps += (access_of("Store", dst.dtype.bits * lanes.width),)
    issue(core, steps, dst.dtype, lanes.repeats, _apply, compute, target, dst.dtype, sources)
    return True


@stackable
def _apply(pipe: Pipe, compute: Compute, target: Region, dtype: DType, sources: list[Any]) -> None:
    inputs, all_tags = [], None
    for each in sources:
        if each.__class__ is Constant:
            values, tags = each
        else:
            region, type = each
            data, tags = pipe.read(region)
            values = data.view(type.numpy)
            if tags is not None:
                tags = merge_tags(tags.reshape(-1, type.size))
        inputs.append(values)
        if tags is not None:
            all_tags = worst(all_tags, tags)
    if all_tags is None:
        pipe.write(target, compute(*inputs))
    elif isinstance(compute, Bitwise):
        store_bits(pipe, target, compute, inputs, [each if isinstance(each, Constant) else each[0] for each in sources])
    else:
        store(pipe, target, dtype, compute(*inputs), all_tags)
