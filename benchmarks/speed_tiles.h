// Two ways to stream double-buffered tiles through UB. `Op::Run(out, in, count)` computes one tile.
#pragma once
#include "kernel_operator.h"

using namespace AscendC;

template <typename T>
__aicore__ inline __ubuf__ T* Raw(const LocalTensor<T>& tensor)
{
    return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr());
}

// The elements of this block: an equal share of the tiles.
struct Share {
    __aicore__ inline Share(uint32_t n, uint32_t tile)
    {
        uint32_t each = ((n + tile - 1) / tile + GetBlockNum() - 1) / GetBlockNum() * tile;
        begin = GetBlockIdx() * each;
        end = begin + each < n ? begin + each : n;
    }
    uint32_t begin, end;
};

// Eight tiles of 8192 floats do not fit UB, so with three inputs the output has one buffer.
constexpr int OutBuffers(int inputs) { return inputs < 3 ? 2 : 1; }

template <typename Op, typename T, int INPUTS>
class WithQueues {
public:
    __aicore__ inline WithQueues(__gm__ T* (&inputs)[INPUTS], __gm__ T* out, uint32_t n, uint32_t tile)
    {
        for (int k = 0; k < INPUTS; ++k) {
            inGm_[k].SetGlobalBuffer(inputs[k], n);
            pipe_.InitBuffer(inQueue_[k], 2, tile * sizeof(T));
        }
        outGm_.SetGlobalBuffer(out, n);
        pipe_.InitBuffer(outQueue_, OutBuffers(INPUTS), tile * sizeof(T));
        Share share(n, tile);
        for (uint32_t start = share.begin; start < share.end; start += tile) {
            uint32_t count = share.end - start < tile ? share.end - start : tile;
            CopyIn(start, count);
            Compute(count);
            CopyOut(start, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint32_t start, uint32_t count)
    {
        for (int k = 0; k < INPUTS; ++k) {
            LocalTensor<T> in = inQueue_[k].template AllocTensor<T>();
            DataCopy(in, inGm_[k][start], count);
            inQueue_[k].EnQue(in);
        }
    }

    __aicore__ inline void Compute(uint32_t count)
    {
        LocalTensor<T> in[INPUTS];
        for (int k = 0; k < INPUTS; ++k) {
            in[k] = inQueue_[k].template DeQue<T>();
        }
        LocalTensor<T> out = outQueue_.template AllocTensor<T>();
        Op::Run(out, in, count);
        outQueue_.EnQue(out);
        for (int k = 0; k < INPUTS; ++k) {
            inQueue_[k].FreeTensor(in[k]);
        }
    }

    __aicore__ inline void CopyOut(uint32_t start, uint32_t count)
    {
        LocalTensor<T> out = outQueue_.template DeQue<T>();
        DataCopy(outGm_[start], out, count);
        outQueue_.FreeTensor(out);
    }

    TPipe pipe_;
    GlobalTensor<T> inGm_[INPUTS], outGm_;
    TQue<TPosition::VECIN, 2> inQueue_[INPUTS];
    TQue<TPosition::VECOUT, 2> outQueue_;
};

template <typename Op, typename T, int INPUTS>
__aicore__ inline void WithFlags(__gm__ T* (&inputs)[INPUTS], __gm__ T* out, uint32_t n, uint32_t tile)
{
    constexpr int OUTS = OutBuffers(INPUTS);
    InitSocState();
    LocalMemAllocator<Hardware::UB> ub;
    GlobalTensor<T> inGm[INPUTS], outGm;
    LocalTensor<T> inLocal[2][INPUTS], outLocal[OUTS];
    outGm.SetGlobalBuffer(out, n);
    for (int k = 0; k < INPUTS; ++k) {
        inGm[k].SetGlobalBuffer(inputs[k], n);
        inLocal[0][k] = ub.Alloc<T>(tile);
        inLocal[1][k] = ub.Alloc<T>(tile);
    }
    for (int k = 0; k < OUTS; ++k) {
        outLocal[k] = ub.Alloc<T>(tile);
        SetFlag<HardEvent::MTE3_V>(k);
    }
    SetFlag<HardEvent::V_MTE2>(0);
    SetFlag<HardEvent::V_MTE2>(1);

    Share share(n, tile);
    for (uint32_t start = share.begin, turn = 0; start < share.end; start += tile, ++turn) {
        uint32_t count = share.end - start < tile ? share.end - start : tile;
        uint32_t from = turn % 2, to = turn % OUTS;
        WaitFlag<HardEvent::V_MTE2>(from);
        for (int k = 0; k < INPUTS; ++k) {
            DataCopy(inLocal[from][k], inGm[k][start], count);
        }
        SetFlag<HardEvent::MTE2_V>(from);

        WaitFlag<HardEvent::MTE2_V>(from);
        WaitFlag<HardEvent::MTE3_V>(to);
        Op::Run(outLocal[to], inLocal[from], count);
        SetFlag<HardEvent::V_MTE2>(from);
        SetFlag<HardEvent::V_MTE3>(to);

        WaitFlag<HardEvent::V_MTE3>(to);
        DataCopy(outGm[start], outLocal[to], count);
        SetFlag<HardEvent::MTE3_V>(to);
    }

    for (int k = 0; k < OUTS; ++k) {
        WaitFlag<HardEvent::MTE3_V>(k);
    }
    WaitFlag<HardEvent::V_MTE2>(0);
    WaitFlag<HardEvent::V_MTE2>(1);
}
