"""Each architecture: its sizes, its cores and their pipes, and the features that set it apart."""

from collections.abc import Mapping
from typing import NamedTuple

KB = 1024
BLOCK_BYTES = 32
REGISTER_BYTES = 256
CACHE_LINE_BYTES = 64  # of the scalar unit's data cache
EVENT_IDS = 8
RESERVED_EVENT_IDS = (6, 7)
CROSS_CORE_IDS = 16  # modes 0 to 2 keep four bits of an id; in mode 4 a cube core adds this for its second vector core
SYSTEM_WORKSPACE = 16 << 20  # bytes at the start of an operator's workspace, before the user's part
SSBUF_BYTES = 3 * KB  # that the scalar units of a block share
MOST_BUFFERS = 64  # of a TPipe
USER_MUTEX_IDS, MUTEX_IDS = 28, 32
# Nothing stops a LocalMemAllocator at the limit, and the bytes are there: only their other users can do harm.
IN_RESERVE = "ends in the top of UB, which register spills and library calls may overwrite"

PIPES = ("S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX")
CORE_PIPES = {"vector": ("S", "V", "MTE2", "MTE3"), "cube": ("S", "MTE2", "MTE3", "MTE1", "M", "FIX")}
VECTOR_COPIES = (("GM", "UB"), ("UB", "GM"), ("UB", "UB"), ("UB", "L1"))  # the routes that a vector core serves
_COPY_ROUTES = (*VECTOR_COPIES, ("GM", "L1"), ("L1", "BIAS"), ("L1", "FIXBUF"))


def whole_blocks(size: int) -> int:
    """Bytes, rounded up."""
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES


def event_number(id: int | str) -> int:
    """An `event_t` comes as its enumerator's name, if it has one."""
    return int(id.removeprefix("EVENT_ID")) if isinstance(id, str) else id


class Chip(NamedTuple):
    name: str
    npu_arch: int  # the value of __NPU_ARCH__
    cube_cores: int
    vector_cores: int
    memories: Mapping[str, int]  # bytes that a kernel may allocate
    physical_ub: int
    in_order_pipes: frozenset[str]  # pipes whose operations wait for the one before
    sync_pipes: Mapping[str, tuple[str, ...]]  # by kind of core. The SDK drops a flag or barrier on any other pipe
    cross_core_modes: tuple[int, ...]
    copy_routes: tuple[tuple[str, str], ...]  # the memories that DataCopy can go from and to
    hf32_fraction_bits: int
    register_bytes: int = 0  # of a vector register, as host code is told
    scratch_ub: int = 0  # bytes at the top of UB where some basic calls keep their own data
    stack_gap: int = 0  # bytes at the top of a memory that PopStackBuffer leaves out
    tscm_gap: int = 0  # bytes at the top of L1, above the TSCM buffers, where Matmul's server keeps a count
    message_bytes: int = 0  # of UB and of L1, which the platform keeps from tiling code

    # Features. Ask for one of these, never for a chip's name.
    has_registers: bool = False  # the Reg API, and nothing else
    has_mutexes: bool = False  # which queues then use in place of flags
    waits_across_cores_on_pipe: bool = False  # else a cross-core wait ignores its mode and pipe, and holds scalar code
    syncs_all_on_vector_cores_only: bool = False  # SyncAll<true> is nothing on a cube core
    resets_dequantise_scale: bool = False  # in InitSocState

    has_library_in_registers: bool = False  # else high-level calls take many steps through their scratch space
    shares_dequantise_scale: bool = False  # each form of SetDeqScale replaces what the others set
    dequantises_whole_blocks: bool = False  # CastDequant with a count clears the other half of each block
    pads_reduced_rows: bool = False  # whatever `srcInnerPad` says; else no row is padded, whatever it says
    broadcasts_by_axis: bool = False  # else by the shapes

    imitates_masks: bool = False  # the mask and comparison registers are kept in software
    has_fused_multiply_add: bool = False  # else the product is rounded first
    flushes_subnormals: bool = False  # in Div, Exp and the like, unless their config says otherwise
    estimates_reciprocals: bool = False  # Reciprocal and Rsqrt give nine bits
    rounding_loses_negative_zero: bool = False  # in a Cast from float to float
    saturates_before_narrowing: bool = False  # an int16 sum on its way to int8 does not wrap first
    has_wide_logic: bool = False  # else And and Or count in 16-bit elements
    has_rounding_shift: bool = False
    compares_whole_repeats: bool = False  # into a tensor, whatever the mask
    has_ordered_not_equal: bool = False  # a NaN is not unequal to anything
    selects_through_scratch: bool = False  # Select loads the comparison register itself, between barriers
    has_scatter: bool = False
    has_narrow_gather_offsets: bool = False  # 16 bits of index, for elements of one or two bytes
    skips_dead_groups: bool = False  # a pair or block with no live lane leaves its result unwritten
    reduces_through_scratch: bool = False  # ReduceMax and the like go round by round, and end in scalar code

    has_padded_copy_to_l1: bool = False
    has_narrow_copy_strides: bool = False  # DataCopyPad: 16 bits on the UB side, and 40 with a sign on the GM side
    pads_tails_with_value: bool = False  # else DataCopyPad uses `paddingValue` only if it is given margins

    has_cube_to_ub: bool = False  # Fixpipe and copies from L1 can write to UB
    has_direct_l0_writes: bool = False  # LoadData from GM, and Fill, can write to L0A and L0B
    has_tile_loads: bool = False  # LoadData's V2 parameters, into which the SDK turns the older ones
    has_zigzag_l0a: bool = False  # L0A holds a matrix by rows of fractals
    has_sparse_mmad: bool = False
    has_scaled_mmad: bool = False  # with a scale for each block of 32 elements
    has_gemv_switch: bool = False  # MmadParams.disableGemv
    has_load_boundary: bool = False  # SetLoadDataBoundary
    has_row_fixpipe: bool = False  # Fixpipe counts rows and elements, not fractals and blocks, and has more modes
    has_wide_parameter_copies: bool = False  # the bias table and Fixpipe's buffer are filled in units of their own

    def can_sync(self, core_kind: str, pipe: str) -> bool:
        """Whether a flag or barrier on the pipe does anything. It may, if the kind of core is not known."""
        return pipe in self.sync_pipes.get(core_kind, PIPES)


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
            in_order_pipes=frozenset({"S", "V"}),
            sync_pipes={**CORE_PIPES, "cube": ("S", "MTE2", "MTE1", "M", "FIX")},
            cross_core_modes=(0, 1, 2, 4),
            copy_routes=_COPY_ROUTES,
            hf32_fraction_bits=10,
            register_bytes=REGISTER_BYTES,
            has_registers=True,
            has_mutexes=True,
            waits_across_cores_on_pipe=True,
            syncs_all_on_vector_cores_only=True,
            resets_dequantise_scale=True,
            has_library_in_registers=True,
            dequantises_whole_blocks=True,
            imitates_masks=True,
            has_fused_multiply_add=True,
            flushes_subnormals=True,
            has_wide_logic=True,
            has_scatter=True,
            has_narrow_gather_offsets=True,
            has_padded_copy_to_l1=True,
            has_narrow_copy_strides=True,
            pads_tails_with_value=True,
            has_cube_to_ub=True,
            has_tile_loads=True,
            has_scaled_mmad=True,
            has_gemv_switch=True,
            has_row_fixpipe=True,
            has_wide_parameter_copies=True,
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
            in_order_pipes=frozenset({"S"}),
            sync_pipes=CORE_PIPES,
            cross_core_modes=(0, 1, 2),
            copy_routes=(*_COPY_ROUTES, ("L1", "GM")),
            hf32_fraction_bits=11,
            scratch_ub=8 * KB,
            stack_gap=128,
            tscm_gap=128,
            message_bytes=256,
            shares_dequantise_scale=True,
            pads_reduced_rows=True,
            broadcasts_by_axis=True,
            estimates_reciprocals=True,
            rounding_loses_negative_zero=True,
            saturates_before_narrowing=True,
            has_rounding_shift=True,
            compares_whole_repeats=True,
            has_ordered_not_equal=True,
            selects_through_scratch=True,
            skips_dead_groups=True,
            reduces_through_scratch=True,
            has_direct_l0_writes=True,
            has_zigzag_l0a=True,
            has_sparse_mmad=True,
            has_load_boundary=True,
        ),
    )
}
DEFAULT_ARCH = "dav-3510"
