// The high-level calls that normalise each row of a matrix.
#pragma once
#include "library.h"

namespace AscendC {
VEC_LIBRARY(RmsNorm, RmsNorm, (typename T, bool isBasicBlock = false),
            (VEC_TENSOR(T) dst, VEC_TENSOR(T) src, VEC_TENSOR(T) gamma),
            (, PrimT<T> epsilon, const tiling::RmsNormTiling& tiling))

struct LayerNormConfig { bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true; };
constexpr LayerNormConfig LNCFG_NORM = {};
struct LayerNormPara { uint32_t aLength, rLength, rLengthWithPadding; };

#define VEC_NORM_OPERANDS(Statistic, Weight) \
    VEC_TENSOR(T) dst, VEC_TENSOR(Statistic) mean, VEC_TENSOR(Statistic) spread, VEC_TENSOR(T) src, \
        VEC_TENSOR(Weight) gamma, VEC_TENSOR(Weight) beta
namespace Internal {
VEC_LIBRARY(LayerNorm, LayerNorm, VEC_REUSE(), (VEC_NORM_OPERANDS(T, T)),
            (, PrimT<T> epsilon, const tiling::LayerNormTiling& tiling))
VEC_LIBRARY(LayerNorm, LayerNormSeparate, (typename U, typename T), (VEC_NORM_OPERANDS(float, U), float epsilon),
            (, const LayerNormPara& para, const tiling::LayerNormSeparateTiling& tiling, const LayerNormConfig& config))

// On dav-2201 the library leaves the sizes of its last round in the caller's tiling, which a second call then trusts.
template <typename Tiling>
__aicore__ void KeepLastRound(const Tiling& tiling, const uint32_t& elements, const uint32_t& rows)
{
#if __NPU_ARCH__ == 2201
    if (tiling.inputTailSize) {
        const_cast<uint32_t&>(elements) = tiling.inputTailSize;
        const_cast<uint32_t&>(rows) = tiling.meanVarTailSize;
    }
#endif
}
}

#define VEC_LAYER_NORM(SCRATCH, PASSED) \
    template <typename T, bool isReuseSource = false> \
    __aicore__ void LayerNorm( \
        VEC_NORM_OPERANDS(T, T) VEC_UNWRAP SCRATCH, PrimT<T> epsilon, tiling::LayerNormTiling& tiling) \
    { \
        Internal::LayerNorm<T, isReuseSource>(dst, mean, spread, src, gamma, beta VEC_UNWRAP PASSED, epsilon, tiling); \
        Internal::KeepLastRound(tiling, tiling.bshCurLength, tiling.bsCurLength); \
    } \
    template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM> \
    __aicore__ void LayerNorm( \
        VEC_NORM_OPERANDS(float, U), float epsilon VEC_UNWRAP SCRATCH, const LayerNormPara& para, \
        const tiling::LayerNormSeparateTiling& tiling) \
    { \
        static_assert(!config.isOnlyOutput, "LayerNorm always gives the mean and the spread too"); \
        Internal::LayerNorm(dst, mean, spread, src, gamma, beta, epsilon VEC_UNWRAP PASSED, para, tiling, config); \
        Internal::KeepLastRound(tiling, tiling.arCurLength, tiling.aCurLength); \
    }
VEC_LAYER_NORM((), ())
VEC_LAYER_NORM((, VEC_SCRATCH), (, scratch))
}
