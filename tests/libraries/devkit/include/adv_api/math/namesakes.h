// Calls that have the names of others, and results by which a test can tell them apart.
#pragma once
#include "kernel_tensor.h"
#include "../../../impl/adv_api/detail/modes.h"

namespace AscendC {
template <typename T>
__aicore__ inline void Erf(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, int n)
{
    Adds(dstTensor, srcTensor, T(7), n);
}

template <typename T>
__aicore__ inline void Ceil(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor)
{
    Muls(dstTensor, srcTensor, T(-1), srcTensor.GetSize());
}

template <typename T, int terms, bool = false>
__aicore__ inline void Exp(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, int n)
{
    Muls(dstTensor, srcTensor, T(terms), n);
}
}
