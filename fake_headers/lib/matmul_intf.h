// Plain Matmul, for a kernel that is given no checkout: ND matrices in GM, and a result in GM or UB.
#pragma once
#include "kernel_operator.h"
#include "../under_libraries/message_path.h"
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

struct MatmulConfig { bool doNorm, doMultiDataLoad; };
constexpr MatmulConfig CFG_NORM = {true, false}, CFG_MDL = {false, true};

namespace Internal {
// A part of a matrix in GM, in elements. A transposed one has its rows in memory where its columns are.
struct MatrixPart {
    int64_t row, column, rows, columns, pitch;
    bool isTransposed;
};

// One tile of the result, as L0C holds it. In a mixed kernel a vector core has its block's cube core do the work.
class ASC_HANDLE MatmulTile {
public:
    ASC_OP("cube.NewMatmulTile") __aicore__ explicit MatmulTile(bool sendsByGm = true);
    template <typename A, typename B, typename Bias>
    ASC_OP("cube.MultiplyTile") __aicore__ void Multiply(
        const GlobalTensor<A>& a, MatrixPart aPart, const GlobalTensor<B>& b, MatrixPart bPart,
        const GlobalTensor<Bias>& bias, bool hasBias, bool accumulates);
    template <typename C>
    ASC_OP("cube.StoreTile") __aicore__ void Store(const GlobalTensor<C>& dst, MatrixPart part, uint8_t atomic);
    template <typename C> ASC_OP("cube.FetchTile") __aicore__ void Fetch(const LocalTensor<C>& dst);
    ASC_OP("cube.AnnounceTiles") __aicore__ void Announce();
    ASC_OP("cube.AwaitTiles") __aicore__ void Await();

private:
    uint64_t handle;
};

template <typename A, typename B, typename C, typename Bias>
ASC_OP("cube.CheckMatmul") __aicore__ void CheckMatmul(const tiling::TCubeTiling& tiling);
ASC_OP("cube.CheckTransposing") __aicore__ void CheckTransposing(bool isAsked, bool isAllowed, bool isFree);
ASC_OP("cube.CheckBias") __aicore__ void CheckBias(const tiling::TCubeTiling& tiling);
ASC_OP("cube.ServeMatmul") __aicore__ void ServeMatmul();
ASC_OP("cube.RefuseMatmul") __aicore__ void RefuseMatmul(const char* what);

template <typename Type, TPosition position = TPosition::GM>
constexpr bool IS_PLAIN =
    Type::pos == position && Type::format == CubeFormat::ND && Type::layout == LayoutMode::NONE && !Type::ibShare;

template <typename A, typename B, typename C, typename Bias, bool loadsMany, bool isPlain, bool isClient>
class PlainMatmul {
    using AT = typename A::T;
    using BT = typename B::T;
    using CT = typename C::T;
    using BiasT = typename Bias::T;

public:
    __aicore__ void Init(const tiling::TCubeTiling* given, TPipe* = nullptr)
    {
        constexpr bool hasPlainResult = IS_PLAIN<C> || IS_PLAIN<C, TPosition::VECIN> || IS_PLAIN<C, TPosition::VECCALC>;
        if constexpr (!isPlain) RefuseMatmul("Matmul with a callback or a policy");
        if constexpr (!(IS_PLAIN<A> && IS_PLAIN<B> && hasPlainResult)) {
            RefuseMatmul("Matmul of anything but single ND matrices in GM");
        }
        if ASCEND_IS_AIV {
            if constexpr (!isClient) RefuseMatmul("MatmulImpl on a vector core");
        }
        shape = *given;
        CheckMatmul<AT, BT, CT, BiasT>(shape);
        SetOrgShape(shape.M, shape.N, shape.Ka, shape.Kb);
    }

    __aicore__ void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    __aicore__ void SetOrgShape(int m, int n, int ka, int kb, int resultN = 0)
    {
        shape.M = m, shape.N = n, shape.Ka = ka, shape.Kb = kb;
        resultPitch = resultN ? resultN : n;
    }
    __aicore__ void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    __aicore__ void SetTail(int m = -1, int n = -1, int k = -1)
    {
        if (m != -1) shape.singleCoreM = m;
        if (n != -1) shape.singleCoreN = n;
        if (k != -1) shape.singleCoreK = k;
        turn = 0;
    }

    __aicore__ void SetTensorA(const GlobalTensor<AT>& matrix, bool isTransposed = false)
    {
        CheckTransposing(isTransposed, A::isTrans, sizeof(AT) == 2);
        a = matrix, transposesA = isTransposed, turn = 0;
    }
    __aicore__ void SetTensorB(const GlobalTensor<BT>& matrix, bool isTransposed = false)
    {
        CheckTransposing(isTransposed, B::isTrans, sizeof(BT) == 2);
        b = matrix, transposesB = isTransposed, turn = 0;
    }
    __aicore__ void SetBias(const GlobalTensor<BiasT>& row)
    {
        CheckBias(shape);
        bias = row, hasBias = true;
    }
    __aicore__ void DisableBias() { hasBias = false; }
    __aicore__ void ClearBias() { DisableBias(); }
    __aicore__ void SetHF32(bool isOn = false, int32_t = 0)
    {
        if (isOn) RefuseMatmul("Matmul in HF32");
    }
    __aicore__ void SetSubBlockIdx(uint8_t) {}
    // Only the forms that are not modelled work in these.
    template <typename... Arguments> __aicore__ void SetWorkspace(Arguments&&...) {}
    __aicore__ void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

    template <bool sync = true> __aicore__ bool Iterate(bool accumulates = false)
    {
        if constexpr (isClient && !sync) RefuseMatmul("Iterate<false>");
        if (turn >= Tiles(shape.singleCoreM, shape.baseM) * Tiles(shape.singleCoreN, shape.baseN)) return false;
        FindTile(turn++);
        MatrixPart left{at.row, 0, at.rows, shape.singleCoreK, transposesA ? shape.M : shape.Ka, transposesA};
        MatrixPart right{0, at.column, shape.singleCoreK, at.columns, transposesB ? shape.Kb : shape.N, transposesB};
        tile.Multiply(a, left, b, right, bias, hasBias, accumulates);
        return true;
    }

    template <bool sync = true>
    __aicore__ void GetTensorC(const GlobalTensor<CT>& dst, uint8_t atomic = 0, bool isSequential = false)
    {
        if (isSequential) NeedKnownOrder();
        tile.Store(dst, isSequential ? MatrixPart{0, 0, at.rows, at.columns, at.columns, false} : at, atomic);
        if constexpr (isClient && sync) (tile.Announce(), tile.Await());
    }
    template <bool sync = true>
    __aicore__ void GetTensorC(const LocalTensor<CT>& dst, uint8_t atomic = 0, bool isSequential = false)
    {
        if (!isClient || atomic || !isSequential || at.columns * sizeof(CT) % 32) {
            RefuseMatmul("GetTensorC into UB, but for a sequential write of whole blocks in a mixed kernel,");
        }
        NeedKnownOrder();
        tile.Fetch(dst);
    }

    template <bool sync = true>
    __aicore__ void IterateAll(
        const GlobalTensor<CT>& dst, uint8_t atomic = 0, bool isSequential = false, bool isAwaited = false,
        bool isFake = false)
    {
        if (isSequential || isFake) RefuseMatmul("IterateAll with a sequential write or a fake message");
        if (turn) RefuseMatmul("a second product without a new SetTensorA or SetTensorB");
        while (Iterate()) tile.Store(dst, at, atomic);
        if constexpr (isClient) {
            if (sync || isAwaited) tile.Announce();
            if (sync) tile.Await();
        }
    }
    __aicore__ void WaitIterateAll() { tile.Await(); }
    __aicore__ void End() {}

    // These forms take their operands from, or leave their result in, the chip's own memories.
    template <typename T> __aicore__ void SetTensorA(const LocalTensor<T>&, bool = false) { RefuseMatmul(ON_CHIP); }
    template <typename T> __aicore__ void SetTensorB(const LocalTensor<T>&, bool = false) { RefuseMatmul(ON_CHIP); }
    template <typename T> __aicore__ void SetBias(const LocalTensor<T>&) { RefuseMatmul(ON_CHIP); }
    template <bool = true> __aicore__ void IterateAll(const LocalTensor<CT>&, uint8_t = 0) { RefuseMatmul(ON_CHIP); }

private:
    static constexpr const char* ON_CHIP = "Matmul with a LocalTensor here";
    tiling::TCubeTiling shape;
    GlobalTensor<AT> a;
    GlobalTensor<BT> b;
    GlobalTensor<BiasT> bias;
    bool transposesA = false, transposesB = false, hasBias = false;
    int32_t resultPitch = 0, turn = 0;
    MatrixPart at{};  // of the result: the tile that was multiplied last
#if __NPU_ARCH__ != 2201 && KFC_C310_SSBUF
    MatmulTile tile{false};
#else
    MatmulTile tile;
#endif

    __aicore__ static int32_t Tiles(int32_t length, int32_t side) { return (length + side - 1) / side; }
    __aicore__ static int32_t Least(int32_t first, int32_t second) { return first < second ? first : second; }

    // Tiles come in bands, `step` of them wide. A band is crossed first, and then followed to its end.
    __aicore__ void FindTile(int32_t number)
    {
        bool followsM = shape.iterateOrder == 0;
        int32_t tilesM = Tiles(shape.singleCoreM, shape.baseM), tilesN = Tiles(shape.singleCoreN, shape.baseN);
        int32_t length = followsM ? tilesM : tilesN, step = followsM ? shape.stepN : shape.stepM;
        int32_t band = number / (length * step) * step, inBand = number % (length * step);
        int32_t width = Least(step, (followsM ? tilesN : tilesM) - band);
        int32_t along = inBand / width, across = band + inBand % width;
        at.row = (followsM ? along : across) * shape.baseM;
        at.column = (followsM ? across : along) * shape.baseN;
        at.rows = Least(shape.baseM, shape.singleCoreM - at.row);
        at.columns = Least(shape.baseN, shape.singleCoreN - at.column);
        at.pitch = resultPitch;
    }

    __aicore__ void NeedKnownOrder()
    {
        if (loadsMany && (shape.stepM != 1 || shape.stepN != 1)) RefuseMatmul("the order of tiles with CFG_MDL and steps");
    }
};

template <const auto&, typename...> struct NoPolicy;

// Each object may be followed by its tiling.
__aicore__ inline void InitMatmuls(TPipe*) {}
template <typename Object, typename... Rest>
__aicore__ void InitMatmuls(TPipe* pipe, Object&, Rest&&... rest) { InitMatmuls(pipe, rest...); }
template <typename Object, typename Tiling, typename... Rest>
__aicore__ void InitMatmuls(TPipe* pipe, Object& object, Tiling* given, Rest&&... rest)
{
    if (given) object.Init(given, pipe);
    InitMatmuls(pipe, rest...);
}
}

#define ASC_MATMUL_CLASS(Name, isClient) \
    template <typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, \
              typename Callbacks = void, template <const auto&, typename...> class Policy = Internal::NoPolicy> \
    class Name \
        : public Internal::PlainMatmul<A, B, C, Bias, config.doMultiDataLoad, __is_same(Callbacks, void), isClient> {};
ASC_MATMUL_CLASS(MatmulImpl, false)
}

#ifdef ASCENDC_CUBE_ONLY
namespace AscendC { ASC_MATMUL_CLASS(Matmul, false) }
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if ASCEND_IS_AIV { return; } \
    AscendC::Internal::InitMatmuls(pipe, __VA_ARGS__)
#else
namespace AscendC { ASC_MATMUL_CLASS(Matmul, true) }
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if ASCEND_IS_AIC { AscendC::Internal::ServeMatmul(); return; } \
    AscendC::Internal::InitMatmuls(pipe, __VA_ARGS__)
#endif
#undef ASC_MATMUL_CLASS

namespace matmul = AscendC;
