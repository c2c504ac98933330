// `z = x + y` and the like on whole tensors. The vector calls are found when a kernel uses one.
#pragma once

namespace AscendC {
namespace Internal {
constexpr int FIRST_COMPARISON = 256;  // then in the order of CMPMODE

template <typename T, int symbol>
struct Formula {
    LocalTensor<T> left, right;

    template <typename U>
    __aicore__ void Into(const LocalTensor<U>& dst) const
    {
        if constexpr (symbol >= FIRST_COMPARISON) {
            Compare(dst, left, right, static_cast<CMPMODE>(symbol - FIRST_COMPARISON), left.GetSize());
        }
        if constexpr (symbol == '+') Add(dst, left, right, dst.GetSize());
        if constexpr (symbol == '-') Sub(dst, left, right, dst.GetSize());
        if constexpr (symbol == '*') Mul(dst, left, right, dst.GetSize());
        if constexpr (symbol == '/') Div(dst, left, right, dst.GetSize());
        if constexpr (symbol == '&') And(dst, left, right, dst.GetSize());
        if constexpr (symbol == '|') Or(dst, left, right, dst.GetSize());
    }
};
}

#define ASC_OPERATOR(sign, symbol)                                                                                    \
    template <typename T>                                                                                             \
    __aicore__ Internal::Formula<T, symbol> operator sign(const LocalTensor<T>& left, const LocalTensor<T>& right)    \
    {                                                                                                                 \
        return {left, right};                                                                                         \
    }
#define ASC_COMPARISON(sign, mode) ASC_OPERATOR(sign, Internal::FIRST_COMPARISON + static_cast<int>(CMPMODE::mode))
ASC_OPERATOR(+, '+')
ASC_OPERATOR(-, '-')
ASC_OPERATOR(*, '*')
ASC_OPERATOR(/, '/')
ASC_OPERATOR(&, '&')
ASC_OPERATOR(|, '|')
ASC_COMPARISON(<, LT)
ASC_COMPARISON(>, GT)
ASC_COMPARISON(==, EQ)
ASC_COMPARISON(<=, LE)
ASC_COMPARISON(>=, GE)
ASC_COMPARISON(!=, NE)
#undef ASC_COMPARISON
#undef ASC_OPERATOR
}
