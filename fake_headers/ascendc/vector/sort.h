// Sorting. A record is 8 bytes: a score, and at byte 4 its index.
#pragma once
#include "parameters.h"

namespace AscendC {
struct MrgSort4Info {
    __aicore__ MrgSort4Info() {}
    __aicore__ MrgSort4Info(const uint16_t* lengths, bool stopsEarly, uint16_t lists, uint16_t repeats)
        : ifExhaustedSuspension(stopsEarly), validBit(lists), repeatTimes(repeats)
    {
        for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) elementLengths[list] = lengths[list];
    }

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
    __aicore__ MrgSortSrcList() {}
    __aicore__ MrgSortSrcList(VEC_TENSOR(T) first, VEC_TENSOR(T) second, VEC_TENSOR(T) third, VEC_TENSOR(T) fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1, src2, src3, src4;
};

template <typename T>
VEC_OP(Sort) Sort32(VEC_TENSOR(T) dst, VEC_TENSOR(T) scores, VEC_TENSOR(uint32_t) indices, int64_t repeats);
template <typename T, bool isFullSort>
VEC_OP(Sort) Sort(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) scores, VEC_TENSOR(uint32_t) indices, VEC_TENSOR(T) scratch, int64_t repeats);
template <typename T>
VEC_OP(Extract) Extract(VEC_TENSOR(T) scores, VEC_TENSOR(uint32_t) indices, VEC_TENSOR(T) src, int64_t repeats);

template <typename T>
VEC_OP(MrgSort) MrgSort(VEC_TENSOR(T) dst, const MrgSortSrcList<T>& lists, const MrgSort4Info& params);
ASC_OP("vector.GetMrgSortResult -> first, second, third, fourth")
__aicore__ void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth);

template <typename T, bool stopsEarly = false>
__aicore__ inline void MrgSort(
    VEC_TENSOR(T) dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths, uint32_t* taken, uint16_t validBit,
    int32_t repeats)
{
    MrgSort(dst, lists, MrgSort4Info(lengths, stopsEarly, validBit, repeats));
    if constexpr (stopsEarly) {
        uint16_t counts[MRG_SORT_ELEMENT_LEN] = {};
        GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
        for (int list = 0; list < MRG_SORT_ELEMENT_LEN; ++list) taken[list] = counts[list];
    }
}

// These chips sort plain scores, so there is nothing to prepare.
template <typename T>
__aicore__ inline void Concat(LocalTensor<T>& dst, VEC_TENSOR(T) src, VEC_TENSOR(T), int32_t) { dst = src; }

template <typename T>
__aicore__ constexpr uint32_t GetSortLen(uint32_t count) { return count * (8 / sizeof(PrimT<T>)); }
template <typename T>
__aicore__ constexpr uint32_t GetSortOffset(uint32_t index) { return GetSortLen<T>(index); }
}
