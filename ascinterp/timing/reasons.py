"""Puts into words what limits a vector function or a kernel, and what to try."""

from collections import Counter
from collections.abc import Iterable, Iterator
from os.path import basename
from typing import NamedTuple

from ascinterp.findings import Location
from ascinterp.findings.text import plural
from ascinterp.spec.chips import PIPES
from ascinterp.timing.estimates import Estimate, line_of
from ascinterp.timing.parameters import Parameters
from ascinterp.timing.profile import FunctionProfile, LaunchProfile, PipeUse
from ascinterp.timing.units import UNITS

SATURATED = 0.8  # a unit or pipe that is this busy is the limit, whatever else waits
NOTICEABLE = 0.2
LONGEST_CHAIN = 10

_UNITS = {
    "special": ("the Exp, Ln, Sqrt and Div units", "use fewer of these: divide once and then multiply, or use ExpSub"),
    "cross": (
        "the one unit for reductions and shuffles, which cannot issue in pairs",
        "combine registers with Add or Max first, and reduce once after the loop",
    ),
    "store": ("the store port", "keep intermediate results in registers, and store whole registers"),
    "ub": ("the UB ports", "keep values in registers instead of storing and loading them again"),
    "issue": (
        "the two issue slots",
        "only fewer instructions will help: fuse with MulAddDst or Axpy, and hoist constants",
    ),
    "write": (
        "the two register write ports",
        "only fewer loads and instructions will help: hoist what does not change",
    ),
    "mask": ("the mask unit", "use one full mask for whole registers, and a mask of its own for the tail"),
    "strided": ("strided and indexed loads, which cannot issue in pairs", "load whole registers where the data allow"),
}
_LIMITS = {
    "special": "Exp/Div units",
    "cross": "reductions",
    "store": "store port",
    "ub": "UB ports",
    "issue": "issue slots",
    "write": "write ports",
    "mask": "masks",
    "strided": "strided loads",
}
_REMARKS = {
    "bank conflict": ("puts its blocks in the same UB banks, so they take turns", "make the block stride odd"),
    "emulated": (
        "is a sequence of many instructions, whose cost here is a rough one",
        "use a type or precision that the hardware has, if the result allows",
    ),
}
_PIPE_ADVICE = {
    "V": "shorten the vector functions that take the most cycles",
    "S": "do more in each call, and replace GetValue and SetValue loops with vector operations",
    "M": "the cube is at its peak unless m, n or k are padded: only a narrower type is quicker",
    "MTE1": "use larger L0 tiles, so that each load serves more multiplications",
    "FIX": "drain L0C less often, by accumulating over all of k",
}
_PIPE_LIMITS = {"V": "vector compute", "S": "scalar code", "M": "cube compute"}


class Reason(NamedTuple):
    limit: str  # a word or two, for a table
    text: str
    advice: str = ""


_PLAIN_MATMUL = Reason(
    "plain Matmul",
    "without a checkout, Matmul is timed with no work in L1 or L0: most of its tiling and config make no difference",
    "pass --sdk with a checkout of asc-devkit, to time the library's own copies and waits",
)


def place(location: Location) -> str:
    return f"{basename(location.file)}:{location.line}"


def function_reasons(function: FunctionProfile, model: Parameters) -> list[Reason]:
    """The main one first."""
    estimate = function.typical
    if function.is_tensor_call:
        return [_tensor_call(estimate, model), *_remarks(estimate)]
    cycles, spent = estimate.total.cycles, {cause: lines.total() for cause, lines in estimate.path.items()}
    shares = {
        "chain": spent.get("chain", 0) + spent.get("carried", 0),
        "loop": spent.get("loop", 0) + spent.get("dispatch", 0),
        "call": model.call,
        **{unit: spent.get(unit, 0) for unit in UNITS},
    }
    # Where a barrier or a software loop empties the window, the latencies between are its doing.
    for cause in ("software loop", "barrier"):
        each = model.branch if cause == "software loop" else model.barrier
        shares[cause] = spent.get(cause, 0)
        if shares[cause] / each > max(estimate.windows, estimate.carries, 1):
            shares[cause], shares["chain"] = shares[cause] + shares["chain"], 0
    ranked = sorted(shares, key=lambda cause: -shares[cause])
    causes = [cause for cause in ranked if cause == ranked[0] or shares[cause] >= NOTICEABLE * cycles]
    busiest = max(estimate.use, key=lambda unit: estimate.use[unit])
    if estimate.use[busiest] >= SATURATED * (cycles - model.call) > 0 and cycles > 3 * model.call:
        causes = [busiest]
    reasons = [_cause(cause, shares[cause] / cycles, estimate, model) for cause in causes]
    if estimate.obstacles and "software loop" not in causes:
        reasons.append(_cause("software loop", shares["software loop"] / cycles, estimate, model))
    return [*_remarks(estimate), *reasons]


def _cause(cause: str, share: float, estimate: Estimate, model: Parameters) -> Reason:
    part = f"{share:.0%} of the time"
    if cause == "chain":
        return _chain(part, estimate, model)
    if cause == "call":
        return Reason("call overhead", f"starting the function takes {part}", "do more in each call")
    if cause == "barrier":
        text = f"{part} goes to draining and refilling the pipeline at {_lines(estimate.path[cause])}"
        return Reason("barriers", text, "keep values in registers, or finish a step for all rows before one barrier")
    if cause == "software loop":
        note = estimate.obstacles[0]
        text = f"iterations of the loop at {place(note.location)} cannot overlap, which takes {part}: {note.message}"
        return Reason("software loop", text, note.help)
    if cause == "loop":
        loops = estimate.path["loop"] or estimate.path["dispatch"]
        text = f"starting and turning short loops takes {part}, at {_lines(loops)}"
        return Reason("loop overhead", text, "do two rows in each iteration, or write out a short inner loop")
    what, advice = _UNITS[cause]
    busy = min(1, estimate.use[cause] / estimate.total.cycles)
    where = f"; instructions queue at {_lines(estimate.path[cause])}" if estimate.path[cause] else ""
    return Reason(_LIMITS[cause], f"limited by {what}: {busy:.0%} busy{where}", advice)


def _chain(part: str, estimate: Estimate, model: Parameters) -> Reason:
    carried, visits = estimate.path["carried"], estimate.visits
    spent = Counter({key: estimate.path["chain"][key] + carried[key] for key in visits})
    # The path goes round a recurrence many times for each time that it passes what lies before and after.
    rounds = max((visits[key] for key in carried), default=0)
    circle = [key for key in spent if 2 * visits[key] > rounds]
    cycles = sum(spent[key] for key in circle)
    if estimate.carries > max(2, 2 * estimate.windows) and 2 * cycles > spent.total():
        share = cycles / estimate.total.cycles
        text = f"each iteration waits for the one before, for {share:.0%} of the time: {_links(circle, spent)}"
        advice = "keep two to four independent accumulators, and combine them after the loop"
        return Reason("carried chain", text, advice)
    words = _links([key for key in spent if 8 * spent[key] >= max(spent.values())], spent)
    if not estimate.windows:
        text = f"too little else overlaps a dependence chain, which takes {part}: {words}"
        return Reason("latency", text, "do more independent work in each call")
    text = f"a dependence chain takes {part}, since too few iterations fit the window of {model.window}: {words}"
    advice = "shorten the chain, split the loop after an Exp, Div or reduction, or interleave two rows"
    return Reason("dependence chain", text, advice)


def _links(keys: list[tuple[Location, str]], spent: Counter[tuple[Location, str]]) -> str:
    heaviest = set(sorted(keys, key=lambda key: -spent[key])[:LONGEST_CHAIN])
    more = f", and {len(keys) - len(heaviest)} more" if len(keys) > len(heaviest) else ""
    return " -> ".join(_named(key for key in keys if key in heaviest)) + more


def _tensor_call(estimate: Estimate, model: Parameters) -> Reason:
    total, where = estimate.total, place(estimate.location)
    fuse = "put neighbouring calls into one vector function, which keeps their results in registers"
    busiest = max(estimate.use, key=lambda unit: estimate.use[unit])
    if total.cycles < 4 * model.call:
        text = f"the call at {where} is too short to pay for its start: {total.cycles:,} cycles"
        return Reason("call overhead", text, f"give each call more elements, or {fuse}")
    if estimate.carries > 2 * estimate.windows + 1 and estimate.use[busiest] < SATURATED * total.cycles:
        return Reason("carried chain", f"the call at {where} folds every register into one, in turn", fuse)
    if busiest in ("special", "cross", "issue"):
        return Reason(_LIMITS[busiest], f"the call at {where} is limited by {_UNITS[busiest][0]}", fuse)
    return Reason("UB ports", f"the call at {where} loads its operands from UB and stores its result there", fuse)


def _remarks(estimate: Estimate) -> Iterator[Reason]:
    for (remark, location), name in estimate.remarks.items():
        if remark in _REMARKS and estimate.lines[location].cycles >= NOTICEABLE * estimate.total.cycles:
            text, advice = _REMARKS[remark]
            yield Reason(remark, f"{name} at {place(location)} {text}", advice)


def _lines(spent: Counter[tuple[Location, str]]) -> str:
    return ", ".join(_named(key for key, _ in spent.most_common(3)))


def _named(keys: Iterable[tuple[Location, str]]) -> Iterator[str]:
    """A file is named once, until another comes."""
    file = ""
    for location, name in keys:
        where = place(location) if location.file != file else str(location.line)
        yield f"{name} ({where})" if name else place(location)
        file = location.file


def kernel_reasons(launch: LaunchProfile) -> list[Reason]:
    """The main one first."""
    timeline, bound = launch.timeline, launch.bound
    if not timeline.cycles:
        return []
    reasons = [_bound(launch, bound)]
    if launch.has_plain_matmul:
        reasons.append(_PLAIN_MATMUL)
    if (wasted := timeline.short_rows.total()) > NOTICEABLE * sum(u.bytes for u in launch.pipes if u.pipe[:3] == "MTE"):
        at = timeline.short_rows.most_common(1)[0][0]
        if wasted / timeline.model.copy_bandwidth > NOTICEABLE * timeline.cycles:
            text = f"the copy at {place(line_of(at))} has rows shorter than {timeline.model.burst} bytes"
            reasons.append(Reason("short rows", text, "choose tiles with longer rows in GM"))
    times = [timeline.ends[block] - lanes[0].origin for block, lanes in timeline.blocks.items()]
    mean = sum(times) / len(times)
    if max(times) > (1 + 2 * NOTICEABLE) * mean and len(times) <= timeline.places:
        text = f"block {times.index(max(times))} takes {max(times) / mean:.1f} times as long as the average"
        reasons.append(Reason("imbalance", text, "share the work more evenly"))
    if len(times) <= timeline.places // 2 and timeline.cycles > 20 * timeline.model.read_latency:
        text = f"the launch has {plural(len(times), 'block')}, and the chip has room for {timeline.places}"
        reasons += [Reason("few blocks", text, "launch more blocks")] * (timeline.gm_busy < SATURATED * timeline.cycles)
    return reasons


def _bound(launch: LaunchProfile, bound: PipeUse) -> Reason:
    timeline = launch.timeline
    busy = f"{bound.label} is busy {bound.share:.0%} of the time"
    if (gm := timeline.gm_busy / timeline.cycles) >= SATURATED and bound.pipe in ("MTE2", "MTE3", "FIX"):
        text = f"{busy}, and the cores together keep the path to GM {gm:.0%} full"
        return Reason(
            "GM bandwidth", text, "move fewer bytes, by narrower types or fusion: quicker compute cannot help"
        )
    if bound.share < SATURATED and (reason := _turns(launch, bound, busy)):
        return reason
    if bound.latency > bound.share / 3:
        text = f"{busy}, but for {bound.latency:.0%} it only waits for GM to answer"
        return Reason("copy latency", text, "keep more bytes in flight: larger tiles, or more buffers in each queue")
    advice = _PIPE_ADVICE.get(bound.pipe, "move fewer bytes on each core: narrower types, more reuse, or more blocks")
    return Reason(_PIPE_LIMITS.get(bound.pipe, "copies"), busy, advice)


def _turns(launch: LaunchProfile, bound: PipeUse, busy: str) -> Reason | None:
    """The wait that keeps the busiest pipe idle: its own, or else that of the scalar code that feeds it."""
    scalar = next(use for use in launch.pipes if use.pipe == "S" and use.kind == bound.kind)
    blocks = len(launch.timeline.blocks)
    for use in (bound, scalar):
        # A wait that each core meets once is the kernel's start or end, which no buffering removes.
        repeated = (each for each in use.stalls if each.times > 2 * blocks and each.share > NOTICEABLE / 4)
        if stall := next(repeated, None):
            who = "scalar code" if use is scalar else "it"
            text = f"{busy}; for {stall.share:.0%}, {who} waits at {place(stall.location)} for {stall.awaited}"
            if stall.sender not in PIPES:
                advice = "let the cores work on different tiles at once, with a buffer and a flag for each"
            elif use is scalar:
                advice = "let scalar code run ahead: use flags in place of PIPE_ALL, and read results after the loop"
            else:
                advice = "double-buffer, so that one tile is moved while another is computed"
            return Reason("pipes take turns", text, advice)
    if bound.share < 1 - 2 * NOTICEABLE and bound.latency <= bound.share / 3:
        text = f"{busy}, and idle mostly before its first operation or after its last"
        return Reason("start and end", text, "split the work into more tiles, and double-buffer them")
    return None
