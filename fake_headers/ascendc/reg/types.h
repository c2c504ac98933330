// Registers, and the enumerations that choose among an instruction's forms.
#pragma once
#include "../algorithms.h"

#define REG_OP(text) ASC_OP("reg." text) __simd_callee__
#define REG_ANY(name) typename name = DefaultType
#define REG_MODE MaskMergeMode mode = MaskMergeMode::ZEROING

namespace AscendC {
enum class SpecialPurposeReg;

namespace Reg {
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HistogramsBinType { BIN0, BIN1, BIN2, BIN3, BIN4, BIN5, BIN6, BIN7 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16,
    DIST_E2B_B32, DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8, DIST_SPLT4CHN_B8, DIST_SPLT2CHN_B8,
    DIST_SPLT2CHN_B16
};
enum class StoreDist {
    DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
    DIST_MRG4CHN_B8, DIST_MRG2CHN_B8, DIST_MRG2CHN_B16, DIST_NORM
};
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = DIST_US };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class StoreMode { NOSTORED, STORED };
enum class RoundControl { NO_ROUND, ROUND };
enum class PairReduce { SUM };
using ReduceType = AscendC::ReduceType;

struct DefaultType {};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
constexpr CastTrait castTrait = {};

#define REG_SPECIFIC_MODE(Name, fields) \
    struct Name##SpecificMode { \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
        fields Name##Algo algo = Name##Algo::INTRINSIC; \
    };
REG_SPECIFIC_MODE(Exp, )
REG_SPECIFIC_MODE(Ln, )
REG_SPECIFIC_MODE(Log, )
REG_SPECIFIC_MODE(Log2, )
REG_SPECIFIC_MODE(Log10, )
REG_SPECIFIC_MODE(Div, bool precisionMode = false;)
REG_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef REG_SPECIFIC_MODE

struct RegTrait { int REG_NUM = 1; };
constexpr RegTrait RegTraitNumOne = {1}, RegTraitNumTwo = {2};

// `registers` repeats the trait as a number, which libclang can read.
template <typename T, const RegTrait& regTrait = RegTraitNumOne, int registers = regTrait.REG_NUM>
struct ASC_HANDLE RegTensor {
    using ActualT = T;
    using RegType = RegTensor<T>;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = registers;

    // The front end turns `pair.reg[index]` into calls of the two functions below.
    struct Halves { ASC_MARK("half") __simd_callee__ RegType& operator[](int index) const; };
    static constexpr Halves reg = {};
    REG_OP("TakeHalf") static RegType __asc_take(const RegTensor& pair, int index);
    REG_OP("PutHalf -> pair") static void __asc_put(RegTensor& pair, int index, RegType taken, RegType used);

    // Declared so that using it is `unsupported`.
    __simd_callee__ void Print() const;

    uint64_t handle;
};

struct ASC_HANDLE MaskReg { uint64_t handle; };
struct ASC_HANDLE AddrReg { uint64_t handle; };
struct ASC_HANDLE UnalignReg { uint64_t handle; };
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

template <typename T, const RegTrait& other = RegTraitNumOne>
constexpr __aicore__ bool CheckRegTrait() { return T::REG_NUM == other.REG_NUM; }
}
namespace MicroAPI = Reg;

// Traits from the SDK's implementation that kernels borrow.
#define REG_TRAIT(name, saturation, rounding) \
    constexpr Reg::CastTrait name = { \
        Reg::RegLayout::ZERO, Reg::SatMode::saturation, Reg::MaskMergeMode::ZEROING, RoundMode::rounding};
REG_TRAIT(layoutZMrgZ, UNKNOWN, UNKNOWN)
REG_TRAIT(layoutZSatSMrgZ, SAT, UNKNOWN)
REG_TRAIT(layoutZSatSMrgZRndA, SAT, CAST_ROUND)
REG_TRAIT(layoutZSatSMrgZRndH, SAT, CAST_HYBRID)
REG_TRAIT(layoutZSatSMrgZRndR, SAT, CAST_RINT)
REG_TRAIT(layoutZMrgZRndR, UNKNOWN, CAST_RINT)
REG_TRAIT(layoutZMrgZRndA, UNKNOWN, CAST_ROUND)
REG_TRAIT(layoutZMrgZRndC, UNKNOWN, CAST_CEIL)
REG_TRAIT(layoutZMrgZRndF, UNKNOWN, CAST_FLOOR)
REG_TRAIT(layoutZMrgZRndZ, UNKNOWN, CAST_TRUNC)
REG_TRAIT(LayoutZMrgZRndRSatS, SAT, CAST_RINT)
REG_TRAIT(LayoutZMrgZRndASatS, SAT, CAST_ROUND)
REG_TRAIT(LayoutZMrgZRndRSatNS, NO_SAT, CAST_RINT)
REG_TRAIT(LayoutZMrgZRndASatNS, NO_SAT, CAST_ROUND)
#undef REG_TRAIT
}
