// The inner names of the basic API that the high-level vector calls count on.
// Their parameter structs lie among the basic API's headers too, and frontend/devkit.py reads those.
#pragma once

namespace AscendC {
constexpr uint32_t TWO_OF_STACK_BUFFER = 2, THREE_OF_STACK_BUFFER = 3;
constexpr uint32_t REDUCEV2_MODE_ONE = 1, REDUCEV2_MODE_TWO = 2, REDUCEV2_MODE_THREE = 3, REDUCEV2_MODE_SEVEN = 7;
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;

enum class CLAMPMODE { CLAMP_MAX, CLAMP_MIN };
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

union NotNumUnion {
    float f;
    uint32_t i;
};

#if __NPU_ARCH__ == 3510
constexpr Reg::CastTrait MrgZRndR = {
    Reg::RegLayout::UNKNOWN, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
constexpr Reg::CastTrait MrgZRndA = {MrgZRndR.layoutMode, MrgZRndR.satMode, MrgZRndR.mrgMode, RoundMode::CAST_ROUND};
constexpr Reg::CastTrait MrgZRndRSatS = {MrgZRndR.layoutMode, Reg::SatMode::SAT, MrgZRndR.mrgMode, MrgZRndR.roundMode};

constexpr uint32_t singleSortElementCountArch3510 = 32;

// Merges the sorted runs that Sort32 left in `sorted`, four at a time, until one is left.
template <typename T>
__aicore__ inline void DoFullSort(const LocalTensor<T>& sorted, const LocalTensor<T>&, const LocalTensor<uint32_t>&,
                                  LocalTensor<T>& scratch, int32_t runs)
{
    constexpr uint32_t perScore = 8 / sizeof(T), ways = 4;
    const uint32_t scores = runs * singleSortElementCountArch3510;
    for (uint32_t run = singleSortElementCountArch3510; run < scores; run *= ways) {
        DataCopy(scratch, sorted, scores * perScore);
        PipeBarrier<PIPE_V>();
        for (uint32_t start = 0; start + run < scores; start += ways * run) {
            LocalTensor<T> lists[ways];
            uint16_t lengths[ways] = {}, valid = 0;
            for (uint32_t way = 0; way < ways; ++way) {
                const uint32_t first = start + way * run;
                lists[way] = scratch[(first < scores ? first : start) * perScore];
                if (first >= scores) continue;
                lengths[way] = scores - first < run ? scores - first : run;
                valid |= 1 << way;
            }
            MrgSort(sorted[start * perScore], MrgSortSrcList<T>(lists[0], lists[1], lists[2], lists[3]),
                    MrgSort4Info(lengths, false, valid, 1));
        }
        PipeBarrier<PIPE_V>();
    }
}
#endif
}
