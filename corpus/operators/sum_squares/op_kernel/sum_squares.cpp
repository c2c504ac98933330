#include "kernel_operator.h"

#define ONE_CORE 1
#define MANY_CORES 2

using namespace AscendC;

constexpr uint32_t TILE = 1024;

// Writes to `out` the sum of `total` elements of `in`, or of their squares.
template <typename T, bool squares>
__aicore__ inline void Reduce(TPipe& pipe, __gm__ T* in, uint32_t total, __gm__ float* out)
{
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    TBuf<TPosition::VECCALC> scratch;
    pipe.InitBuffer(inputs, 2, TILE * sizeof(T));
    pipe.InitBuffer(outputs, 1, 32);
    pipe.InitBuffer(scratch, 2 * TILE * sizeof(float));
    GlobalTensor<T> inGm;
    GlobalTensor<float> outGm;
    inGm.SetGlobalBuffer(in);
    outGm.SetGlobalBuffer(out);

    LocalTensor<float> sums = scratch.Get<float>(), wide = sums[TILE];
    Duplicate(sums, 0.0f, TILE);
    for (uint32_t start = 0; start < total; start += TILE) {
        uint32_t count = total - start < TILE ? total - start : TILE;
        LocalTensor<T> tile = inputs.AllocTensor<T>();
        DataCopyPad(tile, inGm[start], DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), {false, 0, 0, 0});
        inputs.EnQue(tile);
        tile = inputs.DeQue<T>();
        PipeBarrier<PIPE_V>();
        if constexpr (sizeof(T) < sizeof(float)) {
            Cast(wide, tile, RoundMode::CAST_NONE, count);
        } else {
            Adds(wide, tile, 0.0f, count);
        }
        inputs.FreeTensor(tile);
        PipeBarrier<PIPE_V>();
        if constexpr (squares) {
            MulAddDst(sums, wide, wide, count);
        } else {
            Add(sums, sums, wide, count);
        }
    }
    LocalTensor<float> result = outputs.AllocTensor<float>();
    PipeBarrier<PIPE_V>();
    ReduceSum(result, sums, wide, TILE);
    outputs.EnQue(result);
    result = outputs.DeQue<float>();
    DataCopyPad(outGm, result, DataCopyExtParams(1, sizeof(float), 0, 0, 0));
    outputs.FreeTensor(result);
}

extern "C" __global__ __aicore__ void sum_squares(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    uint32_t start = GetBlockIdx() * data.perCore;
    uint32_t count = data.total - start < data.perCore ? data.total - start : data.perCore;
    auto* in = (__gm__ DTYPE_X*)x + start;
    if (TILING_KEY_IS(ONE_CORE)) {
        Reduce<DTYPE_X, true>(pipe, in, count, (__gm__ float*)y);
    } else if (TILING_KEY_IS(MANY_CORES)) {
        auto* partials = (__gm__ float*)GetUserWorkspace(workspace);
        Reduce<DTYPE_X, true>(pipe, in, count, partials + GetBlockIdx());
        SyncAll();
        if (GetBlockIdx() == 0) Reduce<float, false>(pipe, partials, GetBlockNum(), (__gm__ float*)y);
    }
}
