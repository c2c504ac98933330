#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t TILE = 1024;

template <typename T>
__aicore__ inline LocalTensor<T> Load(TQue<TPosition::VECIN, 1>& queue, GM_ADDR from, uint32_t start, uint32_t count)
{
    GlobalTensor<T> source;
    source.SetGlobalBuffer((__gm__ T*)from + start);
    LocalTensor<T> tile = queue.AllocTensor<T>();
    DataCopyPad(tile, source, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0), {false, 0, 0, 0});
    queue.EnQue(tile);
    return queue.DeQue<T>();
}

extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR shift, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    using T = DTYPE_X;
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, 2, TILE * sizeof(T));
    pipe.InitBuffer(outputs, 1, TILE * sizeof(T));
    GlobalTensor<T> yGm;
    yGm.SetGlobalBuffer((__gm__ T*)y);

    uint32_t first = GetBlockIdx() * data.perCore;
    uint32_t end = first + data.perCore < data.total ? first + data.perCore : data.total;
    for (uint32_t start = first; start < end; start += TILE) {
        uint32_t count = end - start < TILE ? end - start : TILE;
        LocalTensor<T> result = outputs.AllocTensor<T>();
        LocalTensor<T> tile = Load<T>(inputs, x, start, count);
        Muls(result, tile, T(data.scale), count);
        inputs.FreeTensor(tile);
        if (data.hasShift) {
            tile = Load<T>(inputs, shift, start, count);
            PipeBarrier<PIPE_V>();
            Add(result, result, tile, count);
            inputs.FreeTensor(tile);
        }
        outputs.EnQue(result);
        result = outputs.DeQue<T>();
        DataCopyPad(yGm[start], result, DataCopyExtParams(1, count * sizeof(T), 0, 0, 0));
        outputs.FreeTensor(result);
    }
}
