// The stages of a one-tile matmul, for the test kernels to combine.
#pragma once
#include "kernel_operator.h"
using namespace AscendC;

template <typename T>
constexpr uint32_t BITS = IsSameType<T, int4b_t>::value || IsSameType<T, fp4x2_e2m1_t>::value ? 4 : 8 * sizeof(T);
template <typename T> constexpr uint32_t C0 = 256 / BITS<T>;
constexpr uint32_t B_IN_L1 = 128 * 1024, EXTRA_IN_L1 = 256 * 1024;

__aicore__ inline uint32_t Up(uint32_t n, uint32_t unit) { return (n + unit - 1) / unit * unit; }

template <HardEvent event>
__aicore__ inline void Sync()
{
    SetFlag<event>(EVENT_ID0);
    WaitFlag<event>(EVENT_ID0);
}

template <typename T>
__aicore__ inline LocalTensor<T> At(TPosition position, uint32_t address = 0, uint32_t bytes = 65536)
{
    return LocalTensor<T>(position, address, bytes * 8 / BITS<T>);
}

template <typename T>
__aicore__ inline GlobalTensor<T> Gm(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <typename T>
__aicore__ inline LocalTensor<T> ToL1(uint32_t address, GM_ADDR source, uint32_t rows, uint32_t columns, uint32_t pitch)
{
    LocalTensor<T> l1 = At<T>(TPosition::A1, address);
    uint32_t width = BITS<T> == 4 ? columns / 2 : columns;
    DataCopy(l1, Gm<T>(source), Nd2NzParams(1, rows, width, 0, width, pitch, 1, 0));
    Sync<HardEvent::MTE2_MTE1>();
    return l1;
}

// Loads a (rows, k) matrix into L0A or L0B.
template <typename T>
__aicore__ inline void Load(TPosition position, GM_ADDR source, uint32_t rows, uint32_t k)
{
    uint32_t bands = Up(rows, 16) / 16, strips = Up(k, C0<T>) / C0<T>;
    LocalTensor<T> l1 = ToL1<T>(position == TPosition::A2 ? 0 : B_IN_L1, source, rows, k, bands * 16);
    LocalTensor<T> l0 = At<T>(position);
#if __NPU_ARCH__ == 3510
    LoadData(l0, l1, LoadData2DParamsV2(0, 0, bands, strips, bands, bands, false, 0));
#else
    if (position == TPosition::B2) {
        LoadData(l0, l1, LoadData2DParams(0, bands * strips, 1, 0, 0, false, 0));
        return;
    }
    for (uint32_t band = 0; band < bands; ++band) {
        LoadData(l0[band * strips * 16 * C0<T>], l1, LoadData2DParams(band, strips, bands, 0, 0, false, 0));
    }
#endif
}

template <typename C, typename A, typename B = A>
__aicore__ inline void Multiply(const MmadParams& params)
{
    Sync<HardEvent::MTE1_M>();
    Mmad(At<C>(TPosition::CO1), At<A>(TPosition::A2), At<B>(TPosition::B2), params);
    Sync<HardEvent::M_FIX>();
}

__aicore__ inline MmadParams Shape3(uint32_t m, uint32_t n, uint32_t k) { return MmadParams(m, n, k, 0, false, true); }

template <typename C>
__aicore__ inline void Store(GM_ADDR c, uint32_t m, uint32_t n)
{
    Fixpipe(Gm<C>(c), At<C>(TPosition::CO1), FixpipeParamsV220(n, m, Up(m, 16), n, false));
}

// Leaves a * bt^T in L0C.
template <typename C, typename A, typename B = A>
__aicore__ inline void Product(GM_ADDR a, GM_ADDR bt, uint32_t m, uint32_t n, uint32_t k)
{
    Load<A>(TPosition::A2, a, m, k);
    Load<B>(TPosition::B2, bt, n, k);
    MmadParams params = Shape3(m, n, k);
#if __NPU_ARCH__ == 3510
    params.disableGemv = true;
#endif
    Multiply<C, A, B>(params);
}

#define KERNEL(name, ...)                                                                                 \
    __global__ __cube__ void name(GM_ADDR a, GM_ADDR b, GM_ADDR c, uint32_t m, uint32_t n, uint32_t k, \
                                  ##__VA_ARGS__)
