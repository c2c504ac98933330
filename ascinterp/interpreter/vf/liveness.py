"""Which bytes of each value can reach a store.

Loads always read whole registers, so only the bytes found here count for bounds, races and barriers. A plan may
also leave anything at all in the others.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from ascinterp.machine.dtypes import Array
from ascinterp.ops.reg.counter import OFFSET
from ascinterp.ops.reg.forms import (
    Blend,
    ComputeNode,
    Counter,
    LaneMask,
    RegAccess,
    bits_over,
    bytes_under,
    lanes_of,
    to_bits,
)
from ascinterp.ops.reg.recorder import ANY_MASK, COUNTER_BYTES, Node

_needs = lru_cache(4096)(ComputeNode.needs)


def find_live(
    nodes: Sequence[Node], bounds: Mapping[int, tuple[int, int]], values: Sequence[Array] = ()
) -> tuple[list[int], bool]:
    """The live bytes of each node, or for a store those it writes, and whether data could make them fewer.

    Given every node's value from a run, the answer is exact for that run.
    """
    live = [0] * len(nodes)
    widths = [node.form.width for node in nodes]
    approximate = False

    def bounds_of(mask: int) -> tuple[int, int]:
        nonlocal approximate
        sure, may = bounds.get(mask, ANY_MASK)
        if sure != may:
            approximate = True
            if values:
                sure = may = to_bits(values[mask])
        return sure, may

    for position in range(len(nodes) - 1, -1, -1):
        form, inputs, _, _, _ = nodes[position]
        wanted = live[position]
        if isinstance(form, ComputeNode):
            if not wanted:
                continue
            if isinstance(form, Blend):
                sure, may = bounds_of(inputs[0])
                gate = form.gate
                needs: Sequence[int] = (
                    bits_over(gate, wanted),
                    wanted & bytes_under(gate, may),
                    wanted & ~bytes_under(gate, sure),
                )
            elif form.steer and values:
                needs = form.needs_exactly(wanted, [values[node] for node in inputs])
            else:
                approximate = approximate or form.steer is not None
                needs = _needs(form, wanted, tuple([widths[node] for node in inputs]))
            for node, needed in zip(inputs, needs, strict=True):
                live[node] |= needed
        elif isinstance(form, RegAccess):
            if form.writes or form.is_scalar:
                wanted = live[position] = (1 << form.width) - 1
            if wanted and inputs:
                mask = inputs[form.writes]
                live[mask] |= bits_over(form.gate, wanted)
                wanted &= bytes_under(form.gate, bounds_of(mask)[1])
                if form.writes:
                    live[position] = wanted
                    live[inputs[0]] |= wanted
                if form.is_indexed:
                    live[inputs[-1]] |= _offsets_of(form.gate, wanted)
        elif isinstance(form, Counter):
            live[position] = live[inputs[0]] = (1 << COUNTER_BYTES) - 1
    return live, approximate


@lru_cache(1024)
def _offsets_of(gate: LaneMask, live: int) -> int:
    return to_bits(lanes_of(live, gate.lanes, gate.size).repeat(OFFSET.itemsize))
