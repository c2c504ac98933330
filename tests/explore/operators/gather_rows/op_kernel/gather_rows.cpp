#include "kernel_operator.h"
#include "plan.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void gather_rows(GM_ADDR table, GM_ADDR indices, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    GlobalTensor<float> tableGm, yGm;
    tableGm.SetGlobalBuffer((__gm__ float*)table);
    yGm.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> row(TPosition::VECCALC, 0, 256);
    uint32_t bytes = plan.width * 4;
#ifdef PADS_THE_ROWS
    int64_t stride = (plan.width + 7) / 8 * 8;
#else
    int64_t stride = plan.width;
#endif
    for (int64_t each = 0; each < plan.count; each++) {
        DataCopyPad(row, tableGm[((__gm__ int32_t*)indices)[each] * stride], {1, bytes, 0, 0, 0}, {false, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(yGm[each * plan.width], row, {1, bytes, 0, 0, 0});
        PipeBarrier<PIPE_ALL>();
    }
}
