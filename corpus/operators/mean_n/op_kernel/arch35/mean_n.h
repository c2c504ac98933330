#pragma once
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"

using namespace AscendC;

struct MeanNTiling {
    uint64_t total;    // elements in each tensor
    uint32_t tensors;  // the length of the list
    uint32_t tile;     // elements in UB at once
    float weight;      // 1 / tensors
};

template <typename T, bool relu>
__simd_vf__ inline void Accumulate(__ubuf__ T* sum, __ubuf__ T* x, T weight, uint32_t count)
{
    constexpr uint32_t LANES = GetVecLen() / sizeof(T);
    Reg::RegTensor<T> total, term;
    uint16_t rounds = (count + LANES - 1) / LANES;
    for (uint16_t i = 0; i < rounds; ++i) {
        Reg::MaskReg live = Reg::UpdateMask<T>(count);
        Reg::LoadAlign(total, sum + i * LANES);
        Reg::LoadAlign(term, x + i * LANES);
        Reg::Axpy(total, term, weight, live);
        if constexpr (relu) Reg::Relu(total, total, live);
        Reg::StoreAlign(sum + i * LANES, total, live);
    }
}

// The cores take tiles in turn.
template <typename T, bool relu>
__aicore__ inline void MeanN(GM_ADDR x, GM_ADDR y, const MeanNTiling& tiling)
{
    TPipe pipe;
    TQue<TPosition::VECIN, 1> terms;
    TQue<TPosition::VECOUT, 1> sums;
    pipe.InitBuffer(terms, 2, tiling.tile * sizeof(T));
    pipe.InitBuffer(sums, 2, tiling.tile * sizeof(T));
    ListTensorDesc list(x);
    GlobalTensor<T> xGm, yGm;
    yGm.SetGlobalBuffer((__gm__ T*)y);

    for (uint64_t start = GetBlockIdx() * tiling.tile; start < tiling.total; start += GetBlockNum() * tiling.tile) {
        uint32_t count = tiling.total - start < tiling.tile ? tiling.total - start : tiling.tile;
        DataCopyExtParams span(1, count * sizeof(T), 0, 0, 0);
        LocalTensor<T> sum = sums.AllocTensor<T>();
        Duplicate(sum, T(0), count);
        for (uint32_t i = 0; i < tiling.tensors; ++i) {
            xGm.SetGlobalBuffer(list.GetDataPtr<T>(i));
            LocalTensor<T> term = terms.AllocTensor<T>();
            DataCopyPad(term, xGm[start], span, DataCopyPadExtParams<T>(false, 0, 0, 0));
            terms.EnQue(term);
            term = terms.DeQue<T>();
            auto* to = (__ubuf__ T*)sum.GetPhyAddr();
            auto* from = (__ubuf__ T*)term.GetPhyAddr();
            if (i + 1 < tiling.tensors) {
                asc_vf_call<Accumulate<T, false>>(to, from, T(tiling.weight), count);
            } else {
                asc_vf_call<Accumulate<T, relu>>(to, from, T(tiling.weight), count);
            }
            terms.FreeTensor(term);
        }
        sums.EnQue(sum);
        sum = sums.DeQue<T>();
        DataCopyPad(yGm[start], sum, span);
        sums.FreeTensor(sum);
    }
}
