"""The pipes at the two ends of a queue."""

from ascinterp.spec.positions import canonical, memory_behind

_QUEUE_PIPES = {
    ("GM", "UB"): ("MTE2", "V"),
    ("GM", "L1"): ("MTE2", "MTE1"),
    ("GM", "L0A"): ("MTE2", "M"),
    ("GM", "L0B"): ("MTE2", "M"),
    ("UB", "GM"): ("V", "MTE3"),
    ("UB", "UB"): ("MTE2", "MTE3"),
    ("UB", "L1"): ("MTE3", "MTE1"),
    ("L1", "UB"): ("MTE1", "V"),
    ("L1", "L0A"): ("MTE1", "M"),
    ("L1", "L0B"): ("MTE1", "M"),
    ("L1", "BIAS"): ("MTE1", "M"),
    ("L1", "FIXBUF"): ("MTE1", "FIX"),
    ("L0C", "GM"): ("M", "FIX"),
    ("L0C", "UB"): ("M", "FIX"),
    ("L0C", "L1"): ("M", "FIX"),
}


def queue_pipes(source: str, target: str) -> tuple[str, str] | None:
    """The producing and the consuming pipe of a queue between two positions, if there can be such a queue."""
    return _QUEUE_PIPES.get((memory_behind(source), memory_behind(target)))


def named_pipes(producer: str, consumer: str, uses_flags: bool) -> tuple[str, str] | None:
    """For the forms of EnQue and DeQue that name their own positions."""
    producer, consumer = canonical(producer), canonical(consumer)
    if uses_flags:
        return queue_pipes(producer, consumer)
    return _pipe_at(producer, consumer), _pipe_at(consumer, producer)


def _pipe_at(position: str, other: str) -> str:
    if position == "GM":
        return "MTE2" if other == "VECIN" else "MTE3"
    if position == "VECCALC" or other == "GM":
        return "V"
    return "MTE2" if position == "VECIN" else "MTE3"
