// The names that a class needs to hold a Matmul object. No call on it is modelled, but the rest of the class is.
#pragma once
#include "kernel_operator.h"
#include "adv_api/matmul/matmul.h"  // not ours: its absence tells that any other name may be the library's

namespace AscendC {
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

template <TPosition position, CubeFormat order, typename Element, bool transposed = false,
          LayoutMode arrangement = LayoutMode::NONE, bool shared = false, TPosition source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = position, srcPos = source;
    static constexpr CubeFormat format = order;
    static constexpr LayoutMode layout = arrangement;
    static constexpr bool isTrans = transposed, ibShare = shared;
};

struct MatmulConfig;
extern const MatmulConfig CFG_NORM, CFG_MDL;

// The library takes event ids from the TPipe and gives them back, so it leaves the user's flags and queues alone.
#define ASC_MATMUL_CALL(Result, Name)                                                                                 \
    template <auto... options, typename... Arguments>                                                                 \
    ASC_MARK("self_contained") __aicore__ Result Name(Arguments&&...);
#define ASC_MATMUL_CLASS(Name)                                                                                        \
    template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, typename...>      \
    struct Name {                                                                                                     \
        ASC_MATMUL_CALL(void, Init) ASC_MATMUL_CALL(void, End) ASC_MATMUL_CALL(void, SetSubBlockIdx)                  \
        ASC_MATMUL_CALL(void, SetTensorA) ASC_MATMUL_CALL(void, SetTensorB) ASC_MATMUL_CALL(void, SetBias)            \
        ASC_MATMUL_CALL(void, SetOrgShape) ASC_MATMUL_CALL(void, SetSingleShape) ASC_MATMUL_CALL(void, SetTail)       \
        ASC_MATMUL_CALL(void, SetWorkspace) ASC_MATMUL_CALL(void, DisableBias) ASC_MATMUL_CALL(void, SetHF32)         \
        ASC_MATMUL_CALL(bool, Iterate) ASC_MATMUL_CALL(void, IterateAll) ASC_MATMUL_CALL(void, WaitIterateAll)        \
    };
ASC_MATMUL_CLASS(MatmulImpl)
ASC_MATMUL_CLASS(Matmul)
#undef ASC_MATMUL_CLASS
#undef ASC_MATMUL_CALL
}

namespace matmul = AscendC;
