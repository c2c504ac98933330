// Sums each row. A macro plants each fault.
#include "kernel_operator.h"
#include "plan.h"
using namespace AscendC;

__aicore__ inline float SumOf(LocalTensor<float> tile, GlobalTensor<float> x, uint32_t count)
{
#if defined(READS_WHOLE_BLOCKS) || defined(SUMS_THE_PADDING)
    DataCopy(tile, x, (count + 7) / 8 * 8);
#else
    DataCopyPad(tile, x, {1, count * 4, 0, 0, 0}, {false, 0, 0, 0});
#endif
#ifdef SUMS_THE_PADDING
    count = (count + 7) / 8 * 8;
#endif
    PipeBarrier<PIPE_ALL>();
    ReduceSum(tile[1024], tile, tile[1056], count);
    PipeBarrier<PIPE_ALL>();
    return tile.GetValue(1024);
}

extern "C" __global__ __aicore__ void row_sum(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<float> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ float*)x);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 2048), result(TPosition::VECCALC, 8192, 8);
    int64_t first = GetBlockIdx() * plan.rowsPerCore, last = first + plan.rowsPerCore;
#ifndef IDLE_CORE_WORKS
    last = last < plan.rows ? last : plan.rows;
#endif
#ifdef IDLE_CORE_LEAVES
    if (first >= plan.rows) return;
    SyncAll();
#endif
#ifdef DROPS_LAST_ROW
    if (plan.rows > 8 && last == plan.rows) last--;
#endif
    for (int64_t row = first; row < last; row++) {
        float sum = 0;
        if (TILING_KEY_IS(1)) {
            sum = SumOf(tile, xGm[row * plan.columns], plan.columns);
        } else if (TILING_KEY_IS(2)) {
#ifdef ROW_MUST_FIT
            sum = SumOf(tile, xGm[row * plan.columns], plan.columns);
#else
            for (int64_t at = 0; at < plan.columns; at += plan.tile) {
                int64_t left = plan.columns - at;
                sum += SumOf(tile, xGm[row * plan.columns + at], left < plan.tile ? left : plan.tile);
#ifdef KEEPS_LAST_TILE
                if (left > plan.tile) sum = 0;
#endif
            }
#endif
        } else if (TILING_KEY_IS(3)) {
            sum = -1;  // no tiling chooses this
        }
#ifdef CASTS_BADLY_IF
        if (CASTS_BADLY_IF) {
            Cast(tile.ReinterpretCast<int32_t>(), tile[1024], RoundMode::CAST_NONE, 8);
        }
#endif
        result.SetValue(0, sum);
        PipeBarrier<PIPE_ALL>();
#ifdef WRITES_WHOLE_BLOCKS
        DataCopy(yGm[row], result, 8);
#elif defined(SHARES_A_ROW)
        DataCopyPad(yGm[plan.rowsPerCore > 2 ? 0 : row], result, {1, 4, 0, 0, 0});
#else
        DataCopyPad(yGm[row], result, {1, 4, 0, 0, 0});
#endif
        PipeBarrier<PIPE_ALL>();
    }
}
