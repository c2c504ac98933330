"""A picture of the buffers in an on-chip memory, for reports."""

from os.path import basename

from ascinterp.machine.memory import Buffer, Memory
from ascinterp.machine.stack import users_call

WIDTH = 32
MOST_ROWS = 16


def span(low: int, high: int) -> str:
    return f"{low:#06x}..{high:#06x}"


def memory_map(memory: Memory, *marked: Buffer) -> str:
    """One row for each buffer, in order of address. Nothing for GM, where each allocation stands alone."""
    marked = tuple(buffer.named for buffer in marked if buffer is not memory.whole)
    placed = memory.buffers | {(buffer.start, buffer.size): buffer for buffer in marked}
    buffers = sorted(
        {*(memory.parts or placed.values()), *marked}, key=lambda buffer: (buffer.start, buffer.end, buffer.name)
    )
    if not buffers or not memory.owner:
        return ""
    capacity = memory.owner.chip.memories.get(memory.kind, memory.data.size)
    extent = max(1, *(buffer.end for buffer in buffers))
    shown = _nearest(buffers, marked)
    longest = max(len(buffer.name) for buffer in shown)
    rows = [f"{memory.kind} map: buffers reach byte {extent:,} of {capacity:,}"]
    for buffer in shown:
        first = max(buffer.start, 0) * WIDTH // extent
        bar = " " * first + "#" * max(1, -(-buffer.end * WIDTH // extent) - first)
        row = f"{'>' if buffer in marked else ' '} {buffer.start:#07x}..{buffer.end:#07x} |{bar:{WIDTH}}| "
        row += f"{buffer.name:{longest}} {buffer.size:>7,} B"
        if buffer.stack:
            made_at = users_call(buffer.stack)[0].location
            row += f"  {basename(made_at.file)}:{made_at.line}"
        rows.append(row + ("  does not fit" if buffer.end > capacity else ""))
    if len(shown) < len(buffers):
        rows.append(f"  and {len(buffers) - len(shown):,} more")
    return "\n".join(rows)


def _nearest(buffers: list[Buffer], marked: tuple[Buffer, ...]) -> list[Buffer]:
    places = [buffers.index(buffer) for buffer in marked] or [0]
    nearest = sorted(range(len(buffers)), key=lambda index: min(abs(index - place) for place in places))
    return [buffers[index] for index in sorted(nearest[:MOST_ROWS])]
