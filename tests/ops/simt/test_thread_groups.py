"""The calls that are built on a warp's ballot and shuffle, short vectors in memory, and cooperative groups."""

import numpy as np
from thread_bench import HALF, differences, evaluate

RANK = np.arange(64, dtype=np.int32)
LANE = RANK % 32
X = RANK * 3 + 1


def test_votes_and_shuffles(tmp_path):
    expected = {
        "asc_shfl(x, 21, 16)": X[RANK // 16 * 16 + 5],
        "asc_shfl_up(x, 2, 16)": X[np.where(RANK % 16 >= 2, RANK - 2, RANK)],
        "asc_shfl_down(x, 3, 8)": X[np.where(RANK % 8 < 5, RANK + 3, RANK)],
        "asc_shfl_down(x, 40)": X,
        "Simt::WarpShflXorSync(x, 5)": X[RANK ^ 5],
        "asc_shfl_xor(x, 8, 8)": X[RANK & ~8],
        "asc_shfl(make_half2(1, x), 0).y": X[RANK - LANE],
        "asc_any(x == 4) + 2 * asc_all(x > 90)": np.where(RANK < 32, 1, 2),
        "__popc(lanemask_lt()) + 100 * __popc(lanemask_gt())": LANE + 100 * (31 - LANE),
        "lanemask_le() & lanemask_ge()": np.int32(1) << LANE,
    }
    assert differences(evaluate(tmp_path, list(expected), np.int32, x=X), expected) == {}


def test_cooperative_groups(tmp_path):
    setup = """
        namespace cg = cooperative_groups;
        __ubuf__ cg::block_tile_memory<64> memory;
        auto block = cg::this_thread_block(memory);
        auto eight = cg::tiled_partition<8>(block);
        auto whole = cg::tiled_partition<64>(block);
        cg::thread_block_tile<4> four = cg::tiled_partition<4>(eight);
        auto thirds = cg::binary_partition(cg::coalesced_threads(), laneid() % 3 == 0);
    """
    is_third = LANE % 3 == 0
    expected = {
        "block.thread_rank() + block.size()": RANK + 64,
        "eight.thread_rank() + 10 * eight.meta_group_rank() + 100 * eight.meta_group_size()": RANK % 8
        + RANK // 8 * 10
        + 800,
        "four.meta_group_rank()": RANK // 4 % 2,
        "eight.shfl(x, 2)": X[RANK // 8 * 8 + 2],
        "eight.ballot(x % 2)": 0b01010101,
        "eight.any(x == 4)": RANK < 8,
        "whole.shfl(x, 40)": X[40],
        "whole.any(x == 4) + 2 * whole.all(x > 1)": 1,
        "thirds.size()": np.where(is_third, 11, 21),
        "thirds.thread_rank()": np.where(is_third, LANE // 3, LANE - LANE // 3 - 1),
        "thirds.shfl(x, 1)": X[RANK - LANE + np.where(is_third, 3, 2)],
        "thirds.ballot(laneid() < 4)": 0b11,
        "cg::tiled_partition(block, 16).thread_rank()": RANK % 16,
        "cg::tiled_partition(thirds, 8).size()": np.where(
            is_third, np.where(LANE < 24, 8, 3), np.where(LANE < 24, 8, 5)
        ),
    }
    assert differences(evaluate(tmp_path, list(expected), np.int32, setup, x=X), expected) == {}


def test_vectors_and_pairs_in_memory(tmp_path):
    setup = """
        __ubuf__ half2 totals[2];
        float4 quad = make_float4(0, 1, x, 3);
        __ubuf__ int4 rows[64];
        if (threadIdx.x < 2) totals[threadIdx.x] = make_half2(0, 0);
        asc_stcg(rows + threadIdx.x, make_int4(x, 1, 2, -x));
        asc_syncthreads();
        asc_atomic_add(totals, make_half2(1, 2));
        if (threadIdx.x == 5) asc_atomic_cas(totals + 1, make_half2(0, 0), make_half2(7, 8));
        asc_syncthreads();
    """
    expected = {
        "totals[0].x + 2 * totals[0].y": 64 + 256,
        "totals[1].y": 8,
        "(make_half2(1, 2) + totals[1] * half(2)).y": 18,
        "(quad -= -quad / 2, quad.z)": 1.5 * X,
        "asc_ldcg((__gm__ int2*)x_ + threadIdx.x / 2).y": X[RANK | 1],
        "asc_ldca(rows + 63 - threadIdx.x).w": -X[::-1],
        "__isGlobal(x_) + 2 * __isUbuf(rows) + 4 * __isLocal(rows)": 3,
    }
    assert differences(evaluate(tmp_path, list(expected), HALF, setup, x=X), expected) == {}
