// Calls that leave the order of their pipes to chance, or to their caller.
#pragma once

namespace AscendC {
__aicore__ inline void Fetch(const LocalTensor<float>& dstTensor, const GlobalTensor<float>& srcTensor)
{
    DataCopy(dstTensor, srcTensor, 64);
}

__aicore__ inline void Hasty(const LocalTensor<float>& dstTensor, const GlobalTensor<float>& srcTensor)
{
    Fetch(dstTensor, srcTensor);
    Adds(dstTensor, dstTensor, 1.0f, 64);
}

__aicore__ inline void Twice(const LocalTensor<float>& dstTensor, const LocalTensor<float>& srcTensor, int n)
{
    Adds(dstTensor, srcTensor, 0.5f, n);
    Muls(dstTensor[8], srcTensor, 2.0f, n);
}

__aicore__ inline void Shifted(const LocalTensor<float>& scratch)
{
    Duplicate(scratch, 1.0f, 256);
    PipeBarrier<PIPE_V>();
    Adds(scratch[64], scratch, 1.0f, 128);
}

__aicore__ inline void Positive(const LocalTensor<uint8_t>& bits, const LocalTensor<float>& srcTensor, int repeats)
{
    CompareScalar(bits, srcTensor, 0.0f, CMPMODE::GT, uint64_t(64), repeats, UnaryRepeatParams());
}

template <typename T>
__aicore__ inline void Broken(const LocalTensor<T>& dstTensor)
{
    dstTensor.NoSuchMember();
}

#if __NPU_ARCH__ == 3510
__simd_vf__ inline void CopyRegister(__ubuf__ float* to, __ubuf__ float* from)
{
    Reg::RegTensor<float> values;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::LoadAlign(values, from);
    Reg::StoreAlign(to, values, all);
}

__aicore__ inline void CopyByRegister(const LocalTensor<float>& dstTensor, const LocalTensor<float>& srcTensor)
{
    asc_vf_call<CopyRegister>((__ubuf__ float*)dstTensor.GetPhyAddr(), (__ubuf__ float*)srcTensor.GetPhyAddr());
}
#endif
}
