// Matrix multiplication.
#pragma once

namespace AscendC {
// fp8 in L0 that has block scales: Mmad then means MmadMx.
struct ASC_PACKED("float8_e4m3fn") mx_fp8_e4m3_t { uint8_t bits; };
struct ASC_PACKED("float8_e5m2") mx_fp8_e5m2_t { uint8_t bits; };

namespace CubeDetail {
template <typename T> constexpr bool isScaled = __is_same(T, mx_fp8_e4m3_t) || __is_same(T, mx_fp8_e5m2_t);
}

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

struct MmadParams {
    __aicore__ MmadParams() {}
    __aicore__ MmadParams(uint16_t m, uint16_t n, uint16_t k, bool isBias, int32_t fmOffset, bool enSsparse,
                          bool enWinogradA, bool enWinogradB)
        : m(m), n(n), k(k), isBias(isBias), fmOffset(fmOffset), enSsparse(enSsparse), enWinogradA(enWinogradA),
          enWinogradB(enWinogradB) {}
    __aicore__ MmadParams(uint16_t m, uint16_t n, uint16_t k, uint8_t unitFlag, bool cmatrixSource,
                          bool cmatrixInitVal)
        : m(m), n(n), k(k), unitFlag(unitFlag), cmatrixSource(cmatrixSource), cmatrixInitVal(cmatrixInitVal) {}
    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
#if __NPU_ARCH__ == 3510
    bool disableGemv = false;
#endif
};

template <typename T, typename U, typename S, bool scaled = CubeDetail::isScaled<U>>
ASC_OP("cube.Mmad") __aicore__ void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                         const LocalTensor<S>& filter, const MmadParams& params);
template <typename T, typename U, typename S, typename V, bool scaled = CubeDetail::isScaled<U>>
ASC_OP("cube.Mmad") __aicore__ void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                         const LocalTensor<S>& filter, const LocalTensor<V>& bias,
                                         const MmadParams& params);
template <typename T, typename U, typename S>
ASC_OP("cube.MmadMx") __aicore__ void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                             const LocalTensor<S>& filter, const MmadParams& params);
template <typename T, typename U, typename S, typename V>
ASC_OP("cube.MmadMx") __aicore__ void MmadMx(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                             const LocalTensor<S>& filter, const LocalTensor<V>& bias,
                                             const MmadParams& params);
template <typename T = int32_t, typename U = int8_t>
ASC_OP("cube.MmadWithSparse") __aicore__ void MmadWithSparse(
    const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<U>& filter, const MmadParams& params);

ASC_OP("cube.SetHF32Mode") __aicore__ void SetHF32Mode(HF32Mode mode);
ASC_OP("cube.SetHF32Mode") __aicore__ void SetHF32Mode(bool mode);
ASC_OP("cube.SetHF32TransMode") __aicore__ void SetHF32TransMode(HF32TransMode mode);
ASC_OP("cube.SetHF32TransMode") __aicore__ void SetHF32TransMode(bool mode);

// The order in which fractals are computed changes speed alone.
__aicore__ inline void SetMMRowMajor() {}
__aicore__ inline void SetMMColumnMajor() {}
__aicore__ inline void SetMMLayoutTransform(bool rowMajor) {}
}
