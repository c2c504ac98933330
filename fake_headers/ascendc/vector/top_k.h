// The high-level call that takes the largest or smallest elements of each row.
#pragma once
#include "library.h"

namespace AscendC {
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};
struct TopKInfo { int32_t outter = 1, inner, n; };

#if __NPU_ARCH__ == 3510
constexpr TopKConfig defaultTopKConfig = {};
#define VEC_TOP_K_CONFIG \
    const TopKConfig& config = defaultTopKConfig, TopKAlgo algo = config.algo, TopKOrder order = config.order, \
    bool sorted = config.sorted
#else
#define VEC_TOP_K_CONFIG TopKAlgo algo = TopKAlgo::MERGE_SORT, TopKOrder order = TopKOrder::UNSET, bool sorted = true
#endif
VEC_LIBRARY(TopK, TopK,
            (typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
             TopKMode mode = TopKMode::TOPK_NORMAL, VEC_TOP_K_CONFIG),
            (VEC_TENSOR(T) dst, VEC_TENSOR(int32_t) dstIndex, VEC_TENSOR(T) src, VEC_TENSOR(int32_t) srcIndex,
             VEC_TENSOR(bool) finish),
            (, int32_t k, const tiling::TopkTiling& tiling, const TopKInfo& info, bool isLargest = true))
}
