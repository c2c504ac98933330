// Moves out of L0C, with the conversions that happen on the way.
#pragma once

// The compiler's numbers for these are not published. Ours lie beyond them, so that a bare number can be refused.
enum QuantMode_t {
    NoQuant, F322F16 = 64,
    F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8, QF322FP8_PRE, VQF322FP8_PRE,
    QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, QS322BF16_PRE, VQS322BF16_PRE,
    QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE, VQF322F32_PRE, REQ4, VREQ4, DEQS16,
    VDEQS16, QF162B8_PRE, VQF162B8_PRE, QF162S4_PRE, VQF162S4_PRE, QF162S16_PRE, VQF162S16_PRE
};

namespace AscendC {
using ::QuantMode_t;
enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

struct FixpipeConfig {
    __aicore__ constexpr FixpipeConfig(CO2Layout format, bool isToUB = false, bool enableFixVal = false)
        : format(format), isToUB(isToUB) {}
    CO2Layout format;
    bool isToUB;
};
constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    __aicore__ FixpipeParamsV220() {}
    __aicore__ FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride, bool reluEn)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), reluEn(reluEn) {}
    __aicore__ FixpipeParamsV220(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride, bool reluEn,
                                 QuantMode_t quantPre, int64_t deqScalar, uint16_t ndNum, uint16_t srcNdStride,
                                 uint16_t dstNdStride, uint8_t unitFlag, bool isChannelSplit = false)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride), quantPre(quantPre),
          deqScalar(deqScalar), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride), reluEn(reluEn),
          unitFlag(unitFlag), isChannelSplit(isChannelSplit) {}
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct Nz2NdParams {
    __aicore__ Nz2NdParams() {}
#if __NPU_ARCH__ == 3510
    __aicore__ Nz2NdParams(uint16_t ndNum, uint16_t srcNdStride, uint32_t dstNdStride)
        : ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride) {}
    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
#else
    __aicore__ Nz2NdParams(bool nz2ndEn, uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride, uint16_t columns)
        : nz2ndEn(nz2ndEn), ndNum(ndNum), srcNdStride(srcNdStride), dstNdStride(dstNdStride), originalNSize(columns) {}
    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, originalNSize = 0;
#endif
};

struct Nz2DnParams {
    __aicore__ Nz2DnParams() {}
    __aicore__ Nz2DnParams(uint16_t dnNum, uint16_t srcNzMatrixStride, uint32_t dstDnMatrixStride,
                           uint16_t srcNzC0Stride)
        : dnNum(dnNum), srcNzMatrixStride(srcNzMatrixStride), dstDnMatrixStride(dstDnMatrixStride),
          srcNzC0Stride(srcNzC0Stride) {}
    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

template <CO2Layout format> struct TransformParams { using PARAMS = uint8_t; };
template <> struct TransformParams<CO2Layout::ROW_MAJOR> { using PARAMS = Nz2NdParams; };
template <> struct TransformParams<CO2Layout::COLUMN_MAJOR> { using PARAMS = Nz2DnParams; };

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    __aicore__ FixpipeParamsArch3510() {}
    __aicore__ FixpipeParamsArch3510(uint16_t nSize, uint16_t mSize, uint16_t srcStride, uint32_t dstStride)
        : nSize(nSize), mSize(mSize), srcStride(srcStride), dstStride(dstStride) {}
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar, vectorRelu;
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar;
    bool reluEn = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool subBlockId = false;
    typename TransformParams<format>::PARAMS params;
    bool isChannelSplit = false;
};
template <CO2Layout format = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<format>;

struct DataCopyCO12DstParams {
    __aicore__ DataCopyCO12DstParams() {}
    __aicore__ DataCopyCO12DstParams(uint16_t nSize, uint16_t mSize, uint32_t dstStride, uint16_t srcStride,
                                     QuantMode_t quantPre, uint8_t reluPre, bool channelSplit, bool nz2ndEn)
        : nSize(nSize), mSize(mSize), dstStride(dstStride), srcStride(srcStride), quantPre(quantPre),
          reluPre(reluPre), channelSplit(channelSplit), nz2ndEn(nz2ndEn) {}
    uint8_t sid = 0;
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
};

// Each form comes with and without a tensor of per-column quantisation parameters.
#define ASC_FIXPIPE(name, Destination, Params)                                                                      \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                                  \
    ASC_OP(name) __aicore__ void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const Params& params, \
                                         const FixpipeConfig& how = config);                                        \
    template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t>           \
    ASC_OP(name) __aicore__ void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src,                      \
                                         const LocalTensor<S>& cbufWorkspace, const Params& params,                 \
                                         const FixpipeConfig& how = config);
ASC_FIXPIPE("cube.FixpipeV220", GlobalTensor, FixpipeParamsV220)
ASC_FIXPIPE("cube.FixpipeV220", LocalTensor, FixpipeParamsV220)
#if __NPU_ARCH__ == 3510
ASC_FIXPIPE("cube.Fixpipe", GlobalTensor, FixpipeParamsArch3510<config.format>)
ASC_FIXPIPE("cube.Fixpipe", LocalTensor, FixpipeParamsArch3510<config.format>)
#endif
#undef ASC_FIXPIPE

template <typename T, typename U>
ASC_OP("cube.CopyFromL0C") __aicore__ void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                                                    const DataCopyCO12DstParams& params);
template <typename T, typename U>
ASC_OP("cube.CopyFromL0C") __aicore__ void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                                                    const DataCopyCO12DstParams& params);

template <typename T>
ASC_OP("cube.SetFixPipeConfig") __aicore__ void SetFixPipeConfig(
    const LocalTensor<T>& reluPre, const LocalTensor<T>& quantPre, bool isUnitFlag = false);
template <typename T, bool setRelu = false>
ASC_OP("cube.SetFixPipeConfig") __aicore__ void SetFixPipeConfig(const LocalTensor<T>& quantPre,
                                                                 bool isUnitFlag = false);
ASC_OP("cube.SetFixpipeNz2ndFlag") __aicore__ void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride,
                                                                       uint32_t dstNdStride);
ASC_OP("cube.SetFixpipePreQuantFlag") __aicore__ void SetFixpipePreQuantFlag(uint64_t config);

// Only inference chips have these.
__aicore__ void SetFixPipeClipRelu(uint64_t config);
template <typename T> __aicore__ void SetFixPipeAddr(const LocalTensor<T>& eleWiseData, uint16_t c0ChStride);
}
