// Moves out of L0C, and the registers that they read.
#pragma once

__aicore__ inline void asc_set_l0c_copy_prequant(uint64_t config) { if ASC_IS_AIC AscendC::SetFixpipePreQuantFlag(config); }

namespace AscendC::Internal {
__aicore__ inline QuantMode_t Quantisation(uint64_t mode)
{
    if (mode != NoQuant && mode < F322F16) NotForwarded("a quantisation mode that is given as a number");
    return QuantMode_t(mode);
}
}

#if __NPU_ARCH__ == 3510
enum class QuantMode_post { NoConv };

// The tables are given by their addresses in the Fixpipe buffer. One of ReLU parameters is refused where it is used.
__aicore__ inline void asc_set_l0c2gm_config(uint64_t, uint64_t quantisation, bool clearsUnitFlags)
{
    if ASC_IS_AIC {
        AscendC::SetFixPipeConfig(
            AscendC::Internal::LocalAt<uint64_t>(AscendC::TPosition::C2PIPE2GM, quantisation * 128), clearsUnitFlags);
    }
}
__aicore__ inline void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t srcStride, uint64_t dstStride)
{ if ASC_IS_AIC AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride); }

namespace AscendC::Internal {
inline uint16_t rowStrideInL0C = 0;  // each core has its own, as it has its own register

// The bare instruction of Fixpipe: it takes the matrices and the quantisation from registers, and adds no barrier.
template <typename Destination, typename U, CO2Layout format>
ASC_OP("cube.Fixpipe") __aicore__ void BareFixpipe(const Destination& dst, const LocalTensor<U>& src,
    const FixpipeParamsArch3510<format>& params, const FixpipeConfig& how, bool is_bare = true);

struct DrainOptions {
    uint16_t n, m;
    uint32_t dstStride;
    uint16_t srcStride;
    uint8_t unitFlag;
    uint64_t quantisation;
    uint8_t relu;
    bool splitsChannels;
    uint8_t split = 0;
    bool subBlock = false;
};

template <CO2Layout format, bool isToUB, typename Destination, typename U>
__aicore__ void DrainAs(const Destination& dst, __cc__ U* src, const DrainOptions& given)
{
    FixpipeParamsArch3510<format> params(given.n, given.m, given.srcStride, given.dstStride);
    params.quantPre = Quantisation(given.quantisation);
    params.deqScalar = 0;
    params.reluEn = given.relu != 0;
    params.unitFlag = given.unitFlag;
    params.isChannelSplit = given.splitsChannels;
    params.dualDstCtl = given.split;
    params.subBlockId = given.subBlock;
    if constexpr (format == CO2Layout::COLUMN_MAJOR) params.params.srcNzC0Stride = rowStrideInL0C;
    BareFixpipe(dst, InL0C<U>(src), params, FixpipeConfig(format, isToUB));
}

template <bool isToUB, typename Destination, typename U>
__aicore__ void Drain(const Destination& dst, __cc__ U* src, const DrainOptions& given, bool toRows, bool toColumns)
{
    if (given.relu > 1 || (toRows && toColumns)) NotForwarded("a relu_pre above 1, or nz2nd_en together with nz2dn_en");
    if (toRows) DrainAs<CO2Layout::ROW_MAJOR, isToUB>(dst, src, given);
    else if (toColumns) DrainAs<CO2Layout::COLUMN_MAJOR, isToUB>(dst, src, given);
    else DrainAs<CO2Layout::NZ, isToUB>(dst, src, given);
}
}

__aicore__ inline void asc_set_l0c2gm_channel_para(uint64_t config) { AscendC::Internal::rowStrideInL0C = config >> 48; }

#define C_SIZES uint16_t n, uint16_t m, uint32_t dstStride, uint16_t srcStride
#define C_STAGES \
    uint8_t clip, uint8_t unitFlag, uint64_t quantisation, uint8_t relu, bool splitsChannels, bool toRows, \
    uint64_t laterQuantisation, uint8_t laterRelu, bool laterClip, uint8_t elementwise, bool antiquantises, bool pads, \
    bool broadcasts, bool toColumns
#define C_DRAIN(isToUB, destination, ...) \
    if ASC_IS_AIC { \
        if (clip | laterQuantisation | laterRelu | laterClip | elementwise | antiquantises | pads | broadcasts) { \
            AscendC::Internal::NotForwarded("a move from L0C with clipping, or with an option of the later stage"); \
        } \
        const AscendC::Internal::DrainOptions given{ \
            n, m, dstStride, srcStride, unitFlag, quantisation, relu, splitsChannels, __VA_ARGS__}; \
        AscendC::Internal::Drain<isToUB>(destination, src, given, toRows, toColumns); \
    }

template <typename T, typename U>
__aicore__ void asc_copy_l0c2gm(__gm__ T* dst, __cc__ U* src, C_SIZES, uint8_t cacheMode, C_STAGES)
{ C_DRAIN(false, C_GLOBAL(T, dst)) }
template <typename T, typename U>
__aicore__ void asc_copy_l0c2ub(__ubuf__ T* dst, __cc__ U* src, C_SIZES, uint8_t split, bool subBlock, C_STAGES)
{ C_DRAIN(true, C_LOCAL(T, dst), split, subBlock) }
template <typename T, typename U>
__aicore__ void asc_copy_l0c2l1(__cbuf__ T* dst, __cc__ U* src, C_SIZES, uint8_t cacheMode, C_STAGES)
{ C_DRAIN(false, C_L1(T, dst)) }
// The shorter form lacks the cache mode and the last two options.
template <typename T, typename U, typename... Stages, typename = std::enable_if_t<sizeof...(Stages) == 12>>
__aicore__ void asc_copy_l0c2l1(__cbuf__ T* dst, __cc__ U* src, C_SIZES, Stages... stages)
{ asc_copy_l0c2l1(dst, src, n, m, dstStride, srcStride, 0, stages..., false, false); }
C_SYNC(copy_l0c2ub) C_SYNC(copy_l0c2l1)

#undef C_DRAIN
#undef C_STAGES
#undef C_SIZES
#else
__aicore__ inline void asc_set_l0c_copy_params(uint16_t matrices, uint16_t srcStride, uint16_t dstStride)
{ if ASC_IS_AIC AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride); }

template <typename T, typename U>
__aicore__ void asc_copy_l0c2gm(__gm__ T* dst, __cc__ U* src, uint16_t n, uint16_t m, uint32_t dstStride,
                                uint16_t srcStride, uint8_t unitFlag, uint64_t quantisation, uint8_t relu,
                                bool splitsChannels, bool toRows)
{
    using namespace AscendC::Internal;
    if ASC_IS_AIC {
        // The manual counts its stride in elements, and counts the same field of DataCopy in blocks.
        if (!toRows) NotForwarded("asc_copy_l0c2gm to NZ");
        AscendC::DataCopyCO12DstParams params(
            n, m, dstStride, srcStride, Quantisation(quantisation), relu, splitsChannels, toRows);
        params.unitFlag = unitFlag;
        AscendC::DataCopy(C_GLOBAL(T, dst), InL0C<U>(src), params);
    }
}
#endif
C_SYNC(copy_l0c2gm)
