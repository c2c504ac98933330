"""The state of the SDK's objects, in words."""

from collections import Counter
from typing import Any

from ascinterp.machine.maps import span
from ascinterp.ops.queue import DEQUE, ENQUE, FREE, OCCUPIED, Queue
from ascinterp.ops.reg.memory import AddrRegValue
from ascinterp.ops.tpipe import Arena, TBuf

_STATES = {FREE: "free", OCCUPIED: "allocated", ENQUE: "queued", DEQUE: "dequeued"}


def handle_text(value: Any, type_name: str) -> str:
    if value is None:
        return "?"
    if isinstance(value, Queue):
        counts = Counter(_STATES[slot.state] for slot in value.slots)
        buffers = ", ".join(f"{count} {state}" for state, count in counts.items())
        return f"queue in {value.position}: {buffers or 'no buffers'}"
    if isinstance(value, TBuf):
        buffer = value.buffer
        return f"buffer at {buffer.memory.kind} {span(buffer.start, buffer.end)}" if buffer else "buffer without memory"
    if isinstance(value, Arena):
        return f"{type_name}, which has handed out {len(value.slots)} buffers"
    if isinstance(value, AddrRegValue):
        return f"offset of {value.total:,} bytes"
    return f"a {type_name}"
