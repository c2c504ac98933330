#pragma once
#include "../../basic_api/kernel_tensor.h"

namespace AscendC {
template <typename T>
__aicore__ inline __inout_pipe__(V) void Squared(const LocalTensor<T>& dstTensor, const LocalTensor<T>& srcTensor, int n)
{
    Mul(dstTensor, srcTensor, srcTensor, n);
}
}
