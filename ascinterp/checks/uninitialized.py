"""Data that nothing wrote is harmless until it reaches GM, an address or a branch."""

from ascinterp.findings import Related
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.memory import Memory
from ascinterp.machine.stack import users_call
from ascinterp.machine.undefined import FIRST_GARBAGE

USES = {"GM": "is stored to GM", "an address": "is used as an address", "a branch": "decides a branch"}


def raced(memory: Memory) -> object:
    """A symptom that a race explains, such as a read that ran before the write meant to come first."""
    return "raced", memory.kind, memory.whole.name


class Uninitialized(Observer):
    def __init__(self) -> None:
        self._seen: set[object] = set()

    def on_undefined(self, core: Core, tag: int, use: str) -> None:
        origins = core.machine.origins.by_tag
        origin = origins.get(tag) or origins[FIRST_GARBAGE]
        buffer = origin.buffer
        is_harmless = origin.is_padding and use == "GM"
        source = (buffer.stack and buffer.stack[0], buffer.name) if buffer else tag
        if (source, is_harmless) in self._seen:
            return
        self._seen.add((source, is_harmless))

        related: list[Related] = []
        label = f"it comes from {origin.what}"
        read_at = origin.read_at and users_call(origin.read_at)[0].location
        if read_at and read_at != users_call(core.stack)[0].location:
            related.append(Related(read_at, f"read here from {origin.what}, before any write"))
        if buffer and buffer.stack:
            made_at = users_call(buffer.stack)[0].location
            related.append(Related(made_at, f"`{buffer.name}` starts out holding whatever was there"))
        if is_harmless:
            message = "padding that nothing wrote is stored to GM"
            advice = "store the exact length with DataCopyPad, or fill the padding first"
        elif origin.is_omitted:
            message = f"{origin.what} was given no value, and {USES.get(use, use)}"
            advice = "give that field among the struct's others, even if it is 0"
        else:
            message = f"{'padding' if origin.is_padding else 'data'} that nothing wrote {USES.get(use, use)}"
            advice = "write it first, or use only what was written: check counts, masks and the loop's last pass"
        exemption = "padding-copied-along" if is_harmless else ""
        finding = core.finding("uninitialized", message, exemption=exemption, label=label, related=related, help=advice)
        core.machine.report(finding, symptom=buffer and raced(buffer.memory))
