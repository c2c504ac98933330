// Element types, and the enumerations that several API families share.
#pragma once

using half = _Float16;
using bfloat16_t = __bf16;

#define ASC_SMALL_FLOAT(Name, format)                                                                                 \
    struct ASC_PACKED(format) Name {                                                                                  \
        Name() = default;                                                                                             \
        template <typename U = Name> ASC_OP("scalar.Cast") __callee__ __aicore__ Name(float value);                   \
        uint8_t bits;                                                                                                 \
    };
ASC_SMALL_FLOAT(float8_e4m3_t, "float8_e4m3fn")
ASC_SMALL_FLOAT(float8_e5m2_t, "float8_e5m2")
ASC_SMALL_FLOAT(float8_e8m0_t, "float8_e8m0")
ASC_SMALL_FLOAT(hifloat8_t, "hifloat8")
ASC_SMALL_FLOAT(float4_e2m1x2_t, "float4_e2m1")
ASC_SMALL_FLOAT(float4_e1m2x2_t, "float4_e1m2")
#undef ASC_SMALL_FLOAT
struct ASC_PACKED("int4") int4x2_t { uint8_t bits; };
using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp8_e8m0_t = float8_e8m0_t;
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {
using ::fp8_e8m0_t;

struct ASC_PACKED("int4") int4b_t {
    int4b_t() = default;
    __callee__ __aicore__ int4b_t(int32_t value) : storage(value & 15) {}
    __callee__ __aicore__ operator int8_t() const { return (storage ^ 8) - 8; }
    uint8_t storage;
};

template <typename T>
struct Complex {
    using EleType = T;
    constexpr Complex(T real = 0, T imag = 0) : real(real), imag(imag) {}
    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
    T real, imag;
};

enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, C2PIPE2GM,
    C2PIPE2LOCAL, MAX
};
using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
enum class RoundMode : uint8_t {
    CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD, CAST_HYBRID, CAST_EVEN, CAST_ZERO,
    UNKNOWN = 0xFF
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };

constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

template <typename T> class LocalTensor;
template <typename T> class GlobalTensor;
}

using AscendC::int4b_t;
using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

// A mixed kernel is parsed once for each kind of core.
#ifdef __DAV_CUBE__
constexpr int32_t g_coreType = AscendC::AIC;
#else
constexpr int32_t g_coreType = AscendC::AIV;
#endif
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
