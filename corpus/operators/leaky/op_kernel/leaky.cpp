#include "kernel_operator.h"
#include "leaky_tiling_data.h"

using namespace AscendC;

// y = x where x is positive, and slope * x elsewhere.
extern "C" __global__ __aicore__ void leaky(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(LeakyTilingData);
    GET_TILING_DATA(plan, tiling);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inputs;
    TQue<TPosition::VECOUT, 1> outputs;
    pipe.InitBuffer(inputs, 2, LEAKY_TILE * sizeof(DTYPE_X));
    pipe.InitBuffer(outputs, 2, LEAKY_TILE * sizeof(DTYPE_X));
    GlobalTensor<DTYPE_X> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    yGm.SetGlobalBuffer((__gm__ DTYPE_X*)y);

    uint32_t first = GetBlockIdx() * plan.perCore;
    uint32_t end = first + plan.perCore < plan.total ? first + plan.perCore : plan.total;
    for (uint32_t start = first; start < end; start += LEAKY_TILE) {
        uint32_t count = end - start < LEAKY_TILE ? end - start : LEAKY_TILE;
        DataCopyExtParams copy(1, count * sizeof(DTYPE_X), 0, 0, 0);
        LocalTensor<DTYPE_X> in = inputs.AllocTensor<DTYPE_X>();
        DataCopyPad(in, xGm[start], copy, {false, 0, 0, 0});
        inputs.EnQue(in);
        in = inputs.DeQue<DTYPE_X>();
        LocalTensor<DTYPE_X> out = outputs.AllocTensor<DTYPE_X>();
        LeakyRelu(out, in, (DTYPE_X)plan.slope, count);
        inputs.FreeTensor(in);
        outputs.EnQue(out);
        out = outputs.DeQue<DTYPE_X>();
        DataCopyPad(yGm[start], out, copy);
        outputs.FreeTensor(out);
    }
}
