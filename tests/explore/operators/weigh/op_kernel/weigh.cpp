// y = x + each of `terms` + bias, perhaps negated. A macro plants each fault.
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "plan.h"
using namespace AscendC;
using T = DTYPE_X;
constexpr int64_t TILE = 2048;

__aicore__ inline void Load(LocalTensor<T> to, __gm__ T* from, uint32_t bytes)
{
    GlobalTensor<T> gm;
    gm.SetGlobalBuffer(from);
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(to, gm, {1, bytes, 0, 0, 0}, {false, 0, 0, 0});
    PipeBarrier<PIPE_ALL>();
}

extern "C" __global__ __aicore__ void weigh(GM_ADDR x, GM_ADDR terms, GM_ADDR bias, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Plan);
    GET_TILING_DATA(plan, tiling);
    ListTensorDesc list((__gm__ void*)terms);
    GlobalTensor<T> yGm;
    yGm.SetGlobalBuffer((__gm__ T*)y);
    LocalTensor<T> sum(TPosition::VECCALC, 0, TILE), term(TPosition::VECCALC, TILE * 4, TILE);
    for (int64_t at = 0; at < plan.total; at += TILE) {
        uint32_t count = plan.total - at < TILE ? plan.total - at : TILE;
        uint32_t bytes = count * sizeof(T);
        Load(sum, (__gm__ T*)x + at, bytes);
#ifdef NEEDS_TWO_TERMS
        plan.terms = 2;
#endif
        for (int64_t each = 0; each < plan.terms; each++) {
            Load(term, list.GetDataPtr<T>(each) + at, bytes);
            Add(sum, sum, term, count);
        }
#ifdef NEEDS_THE_BIAS
        plan.hasBias = 1;
#endif
        if (plan.hasBias) {
            Load(term, (__gm__ T*)bias + at, bytes);
            Add(sum, sum, term, count);
        }
        PipeBarrier<PIPE_ALL>();
        if (plan.negates) {
            Muls(sum, sum, static_cast<T>(-1), count);
#ifndef RACES_WHEN_NEGATING
            PipeBarrier<PIPE_ALL>();
#endif
        }
#ifdef ASSUMES_FLOAT
        bytes = count * 4;
#endif
        DataCopyPad(yGm[at], sum, {1, bytes, 0, 0, 0});
    }
}
