// What the driver and lint can learn of an epilogue class from its declarations. It is no part of the SDK.
#pragma once

// A fused kernel's own headers declare Get<I>(shape), and epilogues use it without including them. This one takes a
// conversion, so that any other is preferred.
namespace EpilogueKernelHelpers {
struct AnyShape {
    int64_t sizes[4];

    template <typename... Ts>
    __aicore__ constexpr AnyShape(const AscendC::Shape<Ts...>& shape)
        : sizes{At<0>(shape), At<1>(shape), At<2>(shape), At<3>(shape)} {}

    template <size_t index, typename... Ts>
    __aicore__ static constexpr int64_t At(const AscendC::Shape<Ts...>& shape)
    {
        if constexpr (index < sizeof...(Ts)) return AscendC::Std::get<index>(shape);
        else return 0;
    }
};

template <size_t index> __aicore__ constexpr int64_t Get(AnyShape shape) { return shape.sizes[index]; }
}
using namespace EpilogueKernelHelpers;

namespace EpilogueDriver {
using Shape = AscendC::Shape<int64_t, int64_t, int64_t, int64_t>;

// For an operator() that is a template over its context.
struct TileContext {
    int64_t groupIdx, groupNum, prefixM, groupM, mOffset, nOffset, curM, curN, writeM, totalM, totalN, totalK;
};

struct Missing {};

// Declares NAME<E>: the type that follows, or Missing if E does not have it.
#define ASC_OR_MISSING(NAME, ...)                      \
    template <typename E> auto NAME##Of(int) -> __VA_ARGS__; \
    template <typename E> Missing NAME##Of(...);       \
    template <typename E> using NAME = decltype(NAME##Of<E>(0))

template <typename T> T& Some();
template <typename T> T ElementOf(const AscendC::LocalTensor<T>&);
template <typename R, typename C, typename S, typename P, typename... More>
AscendC::Std::remove_cvref_t<P> SecondOf(R (C::*)(S, P, More...));
template <typename R, typename C, typename S, typename P, typename... More>
AscendC::Std::remove_cvref_t<P> SecondOf(R (C::*)(S, P, More...) const);

ASC_OR_MISSING(Params, typename E::Params);
ASC_OR_MISSING(NamedAcc, typename E::L0CDataType);
ASC_OR_MISSING(TensorAcc, decltype(ElementOf(Some<E>().GetTensor())));
ASC_OR_MISSING(OwnContext, typename E::TileContext);
ASC_OR_MISSING(Place, decltype(SecondOf(&E::operator())));
ASC_OR_MISSING(Passed, decltype(E::InitParams(Some<typename E::Params>())));
ASC_OR_MISSING(Validity, decltype(Some<E>().IsValid()));
ASC_OR_MISSING(Inits, decltype(Some<E>().Init(Some<typename E::Params>(), 0L, 0L, Some<Shape>()), true));

template <typename T> constexpr bool has = !__is_same(T, Missing);
template <typename T, typename Otherwise> using Or = AscendC::Std::conditional_t<has<T>, T, Otherwise>;
template <typename E> using Context = AscendC::Std::conditional_t<__is_class(Place<E>) && has<Place<E>>, Place<E>,
                                                                 Or<OwnContext<E>, TileContext>>;

template <typename E, typename... Arguments>
auto CallOf(int) -> decltype(Some<E>()(Some<Shape>(), Some<Arguments>()...), true);
template <typename E, typename... Arguments> Missing CallOf(...);
template <typename E, typename... Arguments> using Call = decltype(CallOf<E, Arguments...>(0));
template <typename E, typename Where> using Takes = Or<Call<E, Where, int64_t>, Call<E, Where>>;

// An operator() that would take anything at all is a template over its context.
template <typename E>
using TakesOffset = AscendC::Std::conditional_t<has<Takes<E, Missing>>, Missing, Takes<E, int64_t>>;

template <typename E, typename Where>
__aicore__ inline void CallOnTile(E& epilogue, Shape blockShape, Where place, int64_t flagId)
{
    if constexpr (has<Call<E, Where, int64_t>>) {
        epilogue(blockShape, place, flagId);
    } else {
        epilogue(blockShape, place);
    }
}

// Lint follows this on sample values: an epilogue's life over two whole tiles, one above the other.
template <typename E>
__aicore__ void TwoTiles(typename E::Params params, Context<E> tile, int64_t size)
{
    E epilogue;
    Shape problemShape{2 * size, size, size, 1};
    epilogue.Init(params, size, size, problemShape);
    for (int64_t row = 0; row < 2 * size; row += size) {
        if constexpr (has<TakesOffset<E>>) {
            CallOnTile(epilogue, Shape{size, size, 1, 1}, row * size, 5);
        } else {
            tile.mOffset = row;
            CallOnTile(epilogue, Shape{size, size, 1, 1}, tile, 5);
        }
    }
}

// Each field's type is one answer.
template <typename E>
struct Answers {
    Params<E> params;
    NamedAcc<E> namedAcc;
    TensorAcc<E> tensorAcc;
    Inits<E> inits;
    TakesOffset<E> takesOffset;
    Takes<E, Context<E>> takesContext;
    Context<E> context;
};
}
