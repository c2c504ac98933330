"""Rewords findings for an author who sees only the epilogue: its members' names, and none of the driver's lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ascinterp.epilogues.contract import DRIVER, GENERATED
from ascinterp.findings import Finding, Location, Related
from ascinterp.machine.events import Observer
from ascinterp.machine.maps import memory_map
from ascinterp.machine.memory import Buffer
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.spec.chips import BLOCK_BYTES

_OUR_FILES = "|".join(re.escape(path.name) for path in (*DRIVER.iterdir(), DRIVER / GENERATED))
_OUR_CALL = re.compile(rf", (?:called )?from (?:{_OUR_FILES}):\d+")
ACCUMULATOR = "accumulator"  # the driver's name for its tensor
_HAZARDS = ("core-race", "vf-missing-membar", "operand-overlap")
_HANDSHAKE = (
    "the accumulator lies at UB offset 0, and the kernel's wait for it holds pipe V alone:\n"
    "order any other pipe after V; and if the epilogue signals the cube itself, do so after its last read"
)
_ADVICE = {
    "wait-without-set": "an epilogue pre-issues each reverse flag in Init",
    "flag-leak": "an epilogue drains each reverse flag in its destructor",
}


def without_driver(finding: Finding, declared: Location) -> Finding:
    """A finding on one of the driver's lines moves to the user's line that it involves, or else to the class."""
    places = [Related(finding.location, finding.label, finding.context), *finding.related]
    places = [place._replace(context=_OUR_CALL.sub("", place.context)) for place in places]
    theirs = [place for place in places if not _is_ours(place.location)] or [places[0]._replace(location=declared)]
    ours = [place for place in places if _is_ours(place.location) and place.location.file != GENERATED]
    (location, label, context), *related = theirs + ours * (len(places) > 1)
    help = finding.help
    if finding.rule in _ADVICE and not _is_ours(finding.location):
        help += f";\n{_ADVICE[finding.rule]}"
    return replace(finding, location=location, label=label, context=context, related=tuple(related), help=help)


class ByteStrides(Observer):
    """Notes copies to GM whose gap in UB would make sense as bytes. Within UB, too long a stride is no overrun."""

    can_skip_repeats = True

    def __init__(self) -> None:
        self._gaps: dict[Location, int] = {}

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        if pipe.name == "MTE3" and mode == "read" and len(region.steps) == 1:
            gap = (region.steps[0][1] - region.length) // BLOCK_BYTES
            if gap > 0 and (region.length + gap) % BLOCK_BYTES == 0:
                self._gaps[pipe.core.stack[0].location] = gap

    def hinted(self, finding: Finding) -> Finding:
        if finding.rule != "uninitialized" or not (gap := self._gaps.get(finding.location)):
            return finding
        return replace(
            finding, help=f"the stride {gap} would fit as bytes, but on the UB side it counts 32-byte blocks"
        )


def as_refusal(finding: Finding, base_m: int, base_n: int) -> Finding:
    """The driver asserts IsValid(). An epilogue may well refuse a tile that its own tiling would never choose."""
    if finding.rule != "assertion-failed" or not _is_ours(finding.location):
        return finding
    message = f"IsValid() says that the epilogue cannot take tiles of {base_m} by {base_n}"
    return Finding("limit", "note", message, finding.location, help="set baseM and baseN under [sizes]")


def _is_ours(location: Location) -> bool:
    return location.file.startswith(str(DRIVER))


def with_layout(findings: Sequence[Finding], parts: Sequence[Buffer], accumulator_bytes: int) -> list[Finding]:
    """Explain races on the accumulator. `parts` are the epilogue's tensors."""
    findings = [_with_handshake(finding) for finding in findings]
    inside = [part for part in parts if 0 < part.start < accumulator_bytes]
    for index, finding in enumerate(findings if inside else ()):
        # An epilogue may reuse rows that it has read, so this is said only of a launch that went wrong.
        if finding.rule in (*_HAZARDS, "golden-mismatch") and finding.severity == "error":
            is_proven = ACCUMULATOR in finding.buffers  # then the other hazards follow from it
            rest = [other for other in findings[index + 1 :] if not (is_proven and other.rule in _HAZARDS)]
            return [*findings[:index], _overlap(finding, inside, accumulator_bytes), *rest]
    return findings


def _with_handshake(finding: Finding) -> Finding:
    is_with_cube = finding.rule == "core-race" and ACCUMULATOR in finding.buffers
    return replace(finding, help=_HANDSHAKE) if is_with_cube else finding


def _overlap(finding: Finding, inside: Sequence[Buffer], accumulator_bytes: int) -> Finding:
    culprit = next((part for part in inside if part.name in finding.buffers), inside[0])
    accumulator = Buffer(culprit.memory, ACCUMULATOR, 0, accumulator_bytes)
    message, detail = finding.message, memory_map(culprit.memory, culprit, accumulator)
    if ACCUMULATOR not in finding.buffers:
        message += f"; `{culprit.name}` overlaps `{ACCUMULATOR}`"
    if finding.rule != "core-race":  # whose own detail is a map
        detail = "\n".join(filter(None, (finding.detail, detail)))
    help = (
        f"`{culprit.name}` starts at byte {culprit.start:,}, but the accumulator takes {accumulator_bytes:,}:\n"
        "leave it ceil(baseM / GetTaskRation()) rows, each of baseN elements rounded up to 32 bytes"
    )
    return replace(finding, message=message, detail=detail, help=help)
