// The older form of Fixpipe on dav-2201, which counts bursts and the gaps between them.
#pragma once
#include "fixpipe.h"

#if __NPU_ARCH__ == 2201
namespace AscendC {
struct QuantParams {
    __aicore__ QuantParams(QuantMode_t quantPre = NoQuant, uint64_t deqScalar = 0)
        : quantPre(quantPre), deqScalar(deqScalar) {}
    QuantMode_t quantPre;
    uint64_t deqScalar;
};

template <typename T = int32_t>
struct FixpipeParams {
    __aicore__ FixpipeParams() {}
    __aicore__ FixpipeParams(uint16_t cburstNum, uint16_t burstLen, uint16_t srcStride, uint32_t dstStride)
        : cburstNum(cburstNum), burstLen(burstLen), dstStride(dstStride), srcStride(srcStride) {}
    uint16_t cburstNum = 1, burstLen = 1;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

namespace Internal {
// A burst is a strip of 16 columns, so each of its rows is two blocks of L0C.
template <typename T, typename S>
__aicore__ inline FixpipeParamsV220 ByRows(const FixpipeParams<S>& given)
{
    const Nz2NdParams& nd = given.nz2ndParams;
    uint16_t rows = given.burstLen / 2;
    return FixpipeParamsV220(
        nd.nz2ndEn ? nd.originalNSize : 16 * given.cburstNum, rows, 16 * (given.srcStride + (rows + 15) / 16),
        given.dstStride + (nd.nz2ndEn ? 0 : given.burstLen * sizeof(T) / 4), given.reluEn, given.quantParams.quantPre,
        given.quantParams.deqScalar, nd.ndNum, nd.srcNdStride, nd.dstNdStride, given.unitFlag);
}
}

#define ASC_BY_ROWS(...)                                                       \
    if (params.nz2ndParams.nz2ndEn) {                                          \
        Fixpipe<T, U, CFG_ROW_MAJOR>(__VA_ARGS__, Internal::ByRows<T>(params)); \
    } else {                                                                   \
        Fixpipe<T, U, CFG_NZ>(__VA_ARGS__, Internal::ByRows<T>(params));        \
    }
#define ASC_FIXPIPE(Destination)                                                                                 \
    template <typename T, typename U, typename S>                                                                \
    __aicore__ inline void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                         \
                                   const FixpipeParams<S>& params) { ASC_BY_ROWS(dst, src) }                     \
    template <typename T, typename U, typename S, typename V>                                                    \
    __aicore__ inline void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                         \
                                   const LocalTensor<S>& table, const FixpipeParams<V>& params)                  \
    {                                                                                                            \
        ASC_BY_ROWS(dst, src, table)                                                                             \
    }
ASC_FIXPIPE(GlobalTensor)
ASC_FIXPIPE(LocalTensor)
#undef ASC_FIXPIPE
#undef ASC_BY_ROWS
}
#endif
