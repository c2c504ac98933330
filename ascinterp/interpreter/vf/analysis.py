"""What a trace does to memory: the bytes that each line of source touches, and which accesses meet."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ascinterp.interpreter.vf.hazards import Overlap, find_hazards
from ascinterp.interpreter.vf.liveness import find_live
from ascinterp.interpreter.vf.shapes import LINE, RegionShape, lines_of, shapes_of
from ascinterp.machine.dtypes import Array
from ascinterp.machine.instructions import Instruction
from ascinterp.machine.memory import Buffer
from ascinterp.machine.stack import Stack
from ascinterp.ops.reg.forms import BYTE, ConstantNode, RegAccess, lanes_of, unit
from ascinterp.ops.reg.recorder import ANY_MASK, Node


class VfTrace(NamedTuple):
    nodes: Sequence[Node]
    instructions: Sequence[Instruction]
    bounds: Mapping[int, tuple[int, int]]  # of each mask
    spoilers: frozenset[int]  # stores that only mark bytes as undefined
    memory_size: int

    def is_dynamic(self, node: Node) -> bool:
        """Whether data decides which bytes an access touches."""
        assert isinstance(node.form, RegAccess)
        if node.form.is_indexed or not node.form.writes:
            return node.form.is_indexed
        sure, may = self.bounds.get(node.inputs[1], ANY_MASK)
        return sure != may


class SiteFootprint(NamedTuple):
    stack: Stack
    buffer: int
    mode: str
    shape: RegionShape


class Visit(NamedTuple):
    """What some dynamic accesses of one call site touched in a run: a row for each."""

    nodes: tuple[int, ...]
    addresses: Array  # of each lane
    active: Array
    address_tags: Array | None  # the tag of each active lane's address


AccessSite = tuple[Stack, int, bool]  # a call, a buffer, and whether it writes


class Analysis:
    """Holds for every run of a trace; given the values and visits of one run, it is exact for that run instead."""

    def __init__(self, trace: VfTrace, values: Sequence[Array] = (), visits: Sequence[Visit] = ()) -> None:
        self.trace = trace
        self.live, self.approximate = find_live(trace.nodes, trace.bounds, values)
        self.overlaps: dict[int, list[Overlap]] = {}  # between nodes, by the later one
        self.indexed: list[Node] = []  # the first gather or scatter of each call site
        self.reads_undefined = False  # some register is used before anything sets it
        self._lanes: dict[tuple[int, ...], Array] = {}
        self._touched: dict[AccessSite, dict[int, int]] = defaultdict(dict)
        self._extents: dict[AccessSite, dict[int, int]] = defaultdict(dict)  # the most that a dynamic store may touch
        self._exposed: dict[AccessSite, dict[int, int]] = defaultdict(dict)
        self._scan({visit.nodes[0]: visit for visit in visits})
        self.footprints = _footprints(self._touched)  # of the accesses that data does not decide
        self.exposed = _footprints(self._exposed)  # what they read from before the call
        self.extents = self.footprints + _footprints(self._extents)
        self.hazards = find_hazards(trace.instructions, self._between_instructions())

    def live_lanes(self, nodes: tuple[int, ...]) -> Array:
        """For accesses of one form, a row each."""
        if nodes not in self._lanes:
            form = self.trace.nodes[nodes[0]].form
            assert isinstance(form, RegAccess)
            self._lanes[nodes] = np.array([lanes_of(self.live[node], *form.gate[:2]) for node in nodes])
        return self._lanes[nodes]

    def has_doubtful_fault(self, buffers: Sequence[Buffer], shift: int) -> bool:
        """Whether there may be a fault that only the values of masks or indices can confirm."""
        if not self.approximate:
            return False
        return bool(self.hazards) or any(
            shape.low + shift < buffers[buffer].start
            or shape.high + shift > min(buffers[buffer].end, self.trace.memory_size)
            for _, buffer, _, shape in self.extents
        )

    def indexed_may_meet(self, buffers: Sequence[Buffer]) -> bool:
        """Whether a gather or scatter could touch bytes that another access does, one of them writing."""
        for node in self.indexed:
            assert isinstance(node.form, RegAccess)
            start, end, writes = buffers[node.buffer].start, buffers[node.buffer].end, node.form.writes
            if writes or any(m == "write" and s.low < end and start < s.high for _, _, m, s in self.extents):
                return True
        return False

    def indexed_did_meet(self, buffers: Sequence[Buffer], visits: Sequence[Visit]) -> bool:
        """If none did, a run was right to ignore the order of gathers and scatters."""
        size = self.trace.memory_size
        touched = {False: np.zeros(size, BYTE), True: np.zeros(size, BYTE)}  # by gathers, and by scatters
        scattered = 0
        for visit in visits:
            form = self.trace.nodes[visit.nodes[0]].form
            assert isinstance(form, RegAccess)
            if form.is_indexed:
                lane = form.gate.size
                index = visit.addresses[visit.active & self.live_lanes(visit.nodes)] >> lane.bit_length() - 1
                touched[form.writes].view(unit(lane)).put(index, np.ones(lane, BYTE).view(unit(lane)), mode="clip")
                scattered += index.size * lane * form.writes
        if np.count_nonzero(touched[True]) != scattered or (scattered and (touched[False] & touched[True]).any()):
            return True
        return any(
            shape.low < 0 or shape.high > size or shape.region(buffers[buffer]).get(flags).any()
            for _, buffer, mode, shape in self.extents
            for writes, flags in touched.items()
            if writes or mode == "write"
        )

    def _scan(self, visits: Mapping[int, Visit]) -> None:
        trace, live = self.trace, self.live
        loads: dict[int, dict[int, int]] = defaultdict(dict)  # by line: for each access, the bytes it last touched
        stores: dict[int, dict[int, int]] = defaultdict(dict)
        filled: dict[int, int] = defaultdict(int)
        last_line = trace.memory_size // LINE - 1
        for position, node in enumerate(trace.nodes):
            form = node.form
            if not live[position] or not isinstance(form, RegAccess):
                if type(form) is ConstantNode and form.what and live[position]:
                    self.reads_undefined = True
                continue
            site, dynamic = (node.stack, node.buffer, form.writes), trace.is_dynamic(node)
            if form.is_indexed and site not in self._extents:
                self.indexed.append(node)
            if not form.is_indexed:
                lines: Iterable[tuple[int, int]] = lines_of(node.offset, live[position])
            else:
                lines = self._lines_visited(visits[position], form) if position in visits else ()
            covered = (self._extents if dynamic else self._touched)[site]
            for line, bits in lines:
                covered[line] = covered.get(line, 0) | bits
                self._meet(position, line, bits, stores[line], form.writes)
                if form.writes:
                    self._meet(position, line, bits, loads[line], True)
                    filled[line] |= 0 if dynamic else bits
                elif not dynamic and (fresh := bits & ~filled[line]) and 0 <= line <= last_line:
                    exposed = self._exposed[site]
                    exposed[line] = exposed.get(line, 0) | fresh
                (stores if form.writes else loads)[line][position] = bits

    def _meet(self, position: int, line: int, bits: int, earlier: dict[int, int], replaces: bool) -> None:
        for other in [other for other, theirs in earlier.items() if theirs & bits] if earlier else ():
            common = earlier[other] & bits
            offset = line * LINE + (common & -common).bit_length() - 1
            self.overlaps.setdefault(position, []).append(Overlap(other, self.trace.nodes[position].buffer, offset))
            if replaces:  # whatever follows this store follows the earlier access too
                earlier[other] &= ~bits
                if not earlier[other]:
                    del earlier[other]

    def _lines_visited(self, visit: Visit, form: RegAccess) -> Iterable[tuple[int, int]]:
        lines: dict[int, int] = defaultdict(int)
        lane = (1 << form.gate.size) - 1
        for address in visit.addresses[visit.active & self.live_lanes(visit.nodes)].tolist():
            lines[address // LINE] |= lane << address % LINE
        return lines.items()

    def _between_instructions(self) -> dict[int, list[Overlap]]:
        ends = [instruction.end for instruction in self.trace.instructions] if self.overlaps else []
        result: dict[int, list[Overlap]] = {}
        for later, overlaps in self.overlaps.items():
            for earlier, buffer, offset in overlaps:
                if later not in self.trace.spoilers and earlier not in self.trace.spoilers:
                    first, second = bisect_right(ends, earlier), bisect_right(ends, later)
                    if first != second:
                        result.setdefault(second, []).append(Overlap(first, buffer, offset))
        return result


def _footprints(lines: Mapping[AccessSite, Mapping[int, int]]) -> list[SiteFootprint]:
    """Leaves out a site that only repeats an earlier one, or reads back what it wrote: no check could tell more."""
    footprints: list[SiteFootprint] = []
    seen: set[object] = set()
    for (at, buffer, writes), covered in lines.items():
        place = buffer, frozenset(covered.items())
        if (place, writes) not in seen and (place, True) not in seen:
            footprints += [
                SiteFootprint(at, buffer, "write" if writes else "read", shape) for shape in shapes_of(covered)
            ]
        seen.add((place, writes))
    return footprints
