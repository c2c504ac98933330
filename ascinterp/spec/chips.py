"""Sizes, core counts and ordering guarantees per architecture."""

from collections.abc import Mapping
from typing import NamedTuple

KB = 1024
BLOCK_BYTES = 32
REGISTER_BYTES = 256
EVENT_IDS = 8
RESERVED_EVENT_IDS = (6, 7)
CROSS_CORE_IDS = 16  # modes 0 to 2 keep four bits of an id; in mode 4 a cube core adds this for its second vector core
MOST_BUFFERS = 64  # of a TPipe
MOST_COPY_ROWS = 4095
USER_MUTEX_IDS, MUTEX_IDS = 28, 32
# Nothing stops a LocalMemAllocator at the limit, and the bytes are there: only their other users can do harm.
IN_RESERVE = "ends in the top of UB, which register spills and library calls may overwrite"

PIPES = ("S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX")
CORE_PIPES = {"vector": ("S", "V", "MTE2", "MTE3"), "cube": ("S", "MTE2", "MTE3", "MTE1", "M", "FIX")}


def whole_blocks(size: int) -> int:
    """Bytes, rounded up."""
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES


class Chip(NamedTuple):
    name: str
    npu_arch: int  # the value of __NPU_ARCH__
    cube_cores: int
    vector_cores: int
    memories: Mapping[str, int]  # bytes that a kernel may allocate
    physical_ub: int
    has_registers: bool
    in_order_pipes: frozenset[str]  # pipes whose operations wait for the one before


CHIPS = {
    chip.name: chip
    for chip in (
        Chip(
            name="dav-3510",
            npu_arch=3510,
            cube_cores=32,
            vector_cores=64,
            memories={
                "UB": 248 * KB,
                "L1": 512 * KB,
                "L0A": 64 * KB,
                "L0B": 64 * KB,
                "L0C": 256 * KB,
                "BIAS": 4 * KB,
                "FIXBUF": 4 * KB,
            },
            physical_ub=256 * KB,
            has_registers=True,
            in_order_pipes=frozenset({"S", "V"}),
        ),
        Chip(
            name="dav-2201",
            npu_arch=2201,
            cube_cores=24,
            vector_cores=48,
            memories={
                "UB": 192 * KB,
                "L1": 512 * KB,
                "L0A": 64 * KB,
                "L0B": 64 * KB,
                "L0C": 128 * KB,
                "BIAS": 1 * KB,
                "FIXBUF": 2 * KB,
            },
            physical_ub=192 * KB,
            has_registers=False,
            in_order_pipes=frozenset({"S"}),
        ),
    )
}
DEFAULT_ARCH = "dav-3510"
