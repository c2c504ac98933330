// Layouts, and TensorTrait, which gives a tensor's type one.
#pragma once

namespace AscendC {
template <typename... Sizes> using Shape = Std::tuple<Sizes...>;
template <typename... Steps> using Stride = Std::tuple<Steps...>;
template <typename... Indices> using Coord = Std::tuple<Indices...>;
template <typename... Ts> __aicore__ constexpr Shape<Ts...> MakeShape(const Ts&... sizes) { return {sizes...}; }
template <typename... Ts> __aicore__ constexpr Stride<Ts...> MakeStride(const Ts&... steps) { return {steps...}; }
template <typename... Ts> __aicore__ constexpr Coord<Ts...> MakeCoord(const Ts&... indices) { return {indices...}; }

namespace Internal {
template <typename C, typename S> constexpr bool fitsShape = !Std::is_tuple_v<C>;
template <typename... Cs, typename... Ss>
constexpr bool fitsShape<Std::tuple<Cs...>, Std::tuple<Ss...>> = sizeof...(Cs) == sizeof...(Ss);

template <typename T>
__aicore__ constexpr size_t Product(const T& sizes)
{
    if constexpr (!Std::is_tuple_v<T>) return sizes;
    else if constexpr (Std::tuple_size_v<T> == 0) return 1;
    else return Product(sizes.first) * Product(sizes.others);
}

// The elements that a layout spans: the longest reach of any axis. Of a nested axis, the outer part counts.
template <typename S, typename T>
__aicore__ constexpr size_t Span(const S& shape, const T& stride)
{
    if constexpr (!Std::is_tuple_v<S>) {
        return 0;  // Layout objects to this
    } else if constexpr (Std::tuple_size_v<S> == 0) {
        return 0;
    } else if constexpr (Std::is_tuple_v<decltype(shape.first)>) {
        return Std::max(Span(shape.first.others, stride.first.others), Span(shape.others, stride.others));
    } else {
        return Std::max(size_t(shape.first * stride.first), Span(shape.others, stride.others));
    }
}
}

template <typename C, typename S, typename T>
__aicore__ constexpr size_t Crd2Idx(const C& at, const S& shape, const T& stride)
{
    static_assert(Internal::fitsShape<C, S>, "a coordinate needs one part for each axis of the shape");
    static_assert(Internal::fitsShape<T, S>, "a stride needs one part for each axis of the shape");
    if constexpr (!Std::is_tuple_v<S>) {
        return at * stride;
    } else if constexpr (Std::tuple_size_v<S> == 0) {
        return 0;
    } else if constexpr (Std::is_tuple_v<C>) {
        return Crd2Idx(at.first, shape.first, stride.first) + Crd2Idx(at.others, shape.others, stride.others);
    } else if constexpr (Std::tuple_size_v<S> == 1) {
        return Crd2Idx(at, shape.first, stride.first);
    } else {  // one index runs through several axes, the first fastest
        const size_t inner = Internal::Product(shape.first);
        return Crd2Idx(at % inner, shape.first, stride.first) + Crd2Idx(at / inner, shape.others, stride.others);
    }
}

template <typename S, typename T>
struct Layout {
    static_assert(Std::is_tuple_v<S> && Std::is_tuple_v<T>, "a layout takes the results of MakeShape and MakeStride");
    static constexpr size_t size = Internal::Span(S(), T());  // 0 unless it is known at compile time

    __aicore__ constexpr Layout(const S& shape = {}, const T& stride = {}) : shape(shape), stride(stride) {}
    __aicore__ constexpr uint32_t GetSize() const { return Internal::Span(shape, stride); }
    __aicore__ constexpr Layout layout() const { return *this; }
    template <size_t... axes> __aicore__ constexpr auto GetShape() const { return Pick<axes...>(shape); }
    template <size_t... axes> __aicore__ constexpr auto GetStride() const { return Pick<axes...>(stride); }
    template <typename C>
    __aicore__ constexpr size_t operator()(const C& at) const { return Crd2Idx(at, shape, stride); }

private:
    template <size_t... axes, typename Values>
    __aicore__ static constexpr auto Pick(const Values& values)
    {
        if constexpr (sizeof...(axes) == 0) return values;
        else return Std::make_tuple(Std::get<axes>(values)...);
    }

    S shape;
    T stride;
};

template <typename S, typename T>
__aicore__ constexpr Layout<S, T> MakeLayout(const S& shape, const T& stride) { return {shape, stride}; }
template <typename C, typename S, typename T>
__aicore__ constexpr size_t Crd2Idx(const C& at, const Layout<S, T>& layout) { return layout(at); }

template <typename T> struct is_layout : Std::false_type {};
template <typename S, typename T> struct is_layout<Layout<S, T>> : Std::true_type {};
template <typename T> constexpr bool is_layout_v = is_layout<T>::value;

template <typename T, TPosition position = TPosition::GM, typename L = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = L;
    static constexpr TPosition tPos = position;

    __aicore__ constexpr TensorTrait(const L& layout = {}) : layout(layout) {}
    __aicore__ constexpr const L& GetLayout() const { return layout; }
    __aicore__ void SetLayout(const L& other) { layout = other; }
    __aicore__ constexpr auto GetShape() const { return layout.GetShape(); }
    __aicore__ constexpr auto GetStride() const { return layout.GetStride(); }

private:
    L layout;
};

template <typename T, TPosition position, typename L>
__aicore__ constexpr TensorTrait<T, position, L> MakeTensorTrait(const L& layout) { return layout; }

template <typename T> struct is_tensorTrait : Std::false_type {};
template <typename T, TPosition position, typename L>
struct is_tensorTrait<TensorTrait<T, position, L>> : Std::true_type {};
template <typename T> constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;
}
