// The product, and the modes that it obeys.
#pragma once

__aicore__ inline void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
__aicore__ inline void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
__aicore__ inline void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
// The order in which fractals are computed changes speed alone.
__aicore__ inline void asc_set_mmad_direction_m() {}
__aicore__ inline void asc_set_mmad_direction_n() {}

namespace AscendC::Internal {
constexpr int HIFLOAT8_MODE = 45;  // the bit of CTRL that makes the cube read 8-bit floats as hifloat8_t

template <bool isScaled, typename... Arguments>
__aicore__ void MmadOrMx(const Arguments&... arguments)
{
    if constexpr (isScaled) MmadMx(arguments...);
    else Mmad(arguments...);
}

// The upper half of `dst` is the address of the bias in its table.
template <bool isScaled, typename A, typename B, typename T>
__aicore__ void Multiply(__cc__ T* dst, __ca__ void* a, __cb__ void* b, const MmadParams& params)
{
    const uint64_t bias = uint64_t(dst) >> 32;
    if (bias == 0) {
        MmadOrMx<isScaled>(InL0C<T>(dst), InL0A<A>(a), InL0B<B>(b), params);
    } else {
        const LocalTensor<T> result = LocalAt<T>(TPosition::CO1, uint64_t(dst) & 0xFFFF'FFFF);
        if (params.cmatrixSource && !params.cmatrixInitVal) {
            MmadOrMx<isScaled>(result, InL0A<A>(a), InL0B<B>(b), LocalAt<T>(TPosition::C2, bias), params);
        } else {
            MmadOrMx<isScaled>(result, InL0A<A>(a), InL0B<B>(b), params);
        }
    }
}

template <typename T> constexpr bool isFloat8 = __is_same(T, fp8_e4m3fn_t) || __is_same(T, fp8_e5m2_t);
}

// `form` is disable_gemv on dav-3510, and k_direction_align on dav-2201.
template <typename T, typename A, typename B>
__aicore__ void asc_mmad(__cc__ T* dst, __ca__ A* a, __cb__ B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag,
                         bool form, bool startsFromBias, bool startsEmpty)
{
    using namespace AscendC::Internal;
    AscendC::MmadParams params(m, n, k, unitFlag, startsFromBias, startsEmpty);
#if __NPU_ARCH__ == 3510
    params.disableGemv = form;
#else
    params.kDirectionAlign = form;
#endif
    if ASC_IS_AIC {
        if constexpr (!isFloat8<A>) Multiply<false, A, B>(dst, a, b, params);
        else if (get_ctrl() >> HIFLOAT8_MODE & 1) Multiply<false, hifloat8_t, hifloat8_t>(dst, a, b, params);
        else Multiply<false, A, B>(dst, a, b, params);
    }
}
C_SYNC(mmad)

#if __NPU_ARCH__ == 3510
__aicore__ inline void asc_enable_hif8() { set_ctrl(sbitset1(get_ctrl(), AscendC::Internal::HIFLOAT8_MODE)); }
__aicore__ inline void asc_enable_fp8() { set_ctrl(sbitset0(get_ctrl(), AscendC::Internal::HIFLOAT8_MODE)); }

template <typename T, typename A, typename B>
__aicore__ void asc_mmad_mx(__cc__ T* dst, __ca__ A* a, __cb__ B* b, uint16_t m, uint16_t k, uint16_t n,
                            uint8_t unitFlag, bool disablesGemv, bool startsFromBias, bool startsEmpty)
{
    AscendC::MmadParams params(m, n, k, unitFlag, startsFromBias, startsEmpty);
    params.disableGemv = disablesGemv;
    if ASC_IS_AIC AscendC::Internal::Multiply<true, A, B>(dst, a, b, params);
}
C_SYNC(mmad_mx)
#endif
