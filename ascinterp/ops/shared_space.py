"""The part of a cube core's memories that all its Matmul objects share, since only one of them works at a time."""

from ascinterp.machine.core import Core
from ascinterp.ops.registry import op
from ascinterp.ops.tpipe import TPipe

_REWOUND = ("L0A", "L0B", "BIAS")
_IN_HALVES = 1  # the mode in which the objects of each vector core have half


@op("shared_space.Start")
def start(core: Core, pipe: TPipe, mode: int, l1Bytes: int, l0cBytes: int, subBlock: int) -> None:
    """The first object fixes where it lies and how large it is. Each later one is given the same addresses again."""
    for kind, size in (("L1", l1Bytes), ("L0C", l0cBytes)):
        next_free = pipe.next_address(core.memory(kind))
        if kind in pipe.shared:
            pipe.shared[kind] = pipe.shared[kind][0], next_free
        else:
            pipe.shared[kind] = next_free, next_free + size
        pipe.used[kind] = pipe.shared[kind][0] + (size // 2 if mode == _IN_HALVES and subBlock == 1 else 0)
    pipe.used |= dict.fromkeys(_REWOUND, 0)


@op("shared_space.End")
def end(core: Core, pipe: TPipe) -> None:
    pipe.used |= {kind: after for kind, (_, after) in pipe.shared.items()}
