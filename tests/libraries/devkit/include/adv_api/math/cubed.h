#pragma once

namespace AscendC {
__aicore__ inline void Cubed(const LocalTensor<float>& dstTensor, const LocalTensor<float>& srcTensor, int n)
{
    Squared(dstTensor, srcTensor, n);
    PipeBarrier<PIPE_V>();
    Mul(dstTensor, dstTensor, srcTensor, n);
}
}
