// Comparisons, which give one bit per element, and Select, which reads such bits.
#pragma once
#include "arithmetic.h"

#define VEC_COMPARE(Name, HEAD, First, Second, Params) \
    VEC_FORMS(Name, Compare, HEAD, (VEC_TENSOR(U) dst, First src0, Second src1, CMPMODE mode), Params)
#define VEC_FLEXIBLE_COMPARE_HEAD(...) \
    (typename Unused0 = BinaryDefaultType, typename Unused1 = BinaryDefaultType, bool isSetMask = true, \
     VEC_SCALAR_POSITION, typename T, typename U __VA_ARGS__)
#define VEC_COMPARE_TO_REGISTER(Mask, Name) \
    template <typename T, bool isSetMask = true> \
    VEC_OP(Compare) Name(VEC_TENSOR(T) src0, VEC_TENSOR(T) src1, CMPMODE mode, Mask mask, \
                         const BinaryRepeatParams& params);

#define VEC_SELECT_OPERANDS(First, Second) \
    (VEC_TENSOR(T) dst, VEC_TENSOR(U) bits, First src0, Second src1, SELMODE mode)
#define VEC_SELECT(First, Second) \
    VEC_FORMS(Select, Select, VEC_TWO_TYPES, VEC_SELECT_OPERANDS(First, Second), BinaryRepeatParams)

namespace AscendC {
VEC_COMPARE(Compare, VEC_TWO_TYPES, VEC_TENSOR(T), VEC_TENSOR(T), BinaryRepeatParams)
VEC_COMPARE(Compares, VEC_FLEXIBLE_COMPARE_HEAD(), VEC_TENSOR(T), PrimT<T>, UnaryRepeatParams)
VEC_COMPARE(CompareScalar, VEC_FLEXIBLE_COMPARE_HEAD(), VEC_TENSOR(T), PrimT<T>, UnaryRepeatParams)
VEC_SELECT(VEC_TENSOR(T), VEC_TENSOR(T))
VEC_SELECT(VEC_TENSOR(T), PrimT<T>)

// These go through the comparison register.
VEC_EACH_MASK(VEC_COMPARE_TO_REGISTER, Compare)
template <typename T> VEC_OP(GetCmpMask) GetCmpMask(VEC_TENSOR(T) dst);
template <typename T> VEC_OP(SetCmpMask) SetCmpMask(VEC_TENSOR(T) src);
template <typename T, SELMODE mode, bool isSetMask = false>
VEC_OP(Select) Select(
    VEC_TENSOR(T) dst, VEC_TENSOR(T) src0, VEC_TENSOR(T) src1, int64_t repeats, const BinaryRepeatParams& params);
template <typename T, typename U, bool isSetMask = false, SELMODE mode = SELMODE::VSEL_TENSOR_SCALAR_MODE>
VEC_OP(Select) Select(
    VEC_TENSOR(T) dst, VEC_TENSOR(U) bits, VEC_TENSOR(T) src0, int64_t repeats, const BinaryRepeatParams& params);

#if __NPU_ARCH__ == 3510
#define VEC_FLEXIBLE_COMPARE(Name) \
    VEC_COMPARE(Name, VEC_FLEXIBLE_COMPARE_HEAD(), PrimT<T>, VEC_TENSOR(T), UnaryRepeatParams) \
    VEC_COMPARE(Name, VEC_FLEXIBLE_COMPARE_HEAD(, int scalarIndex = config.scalarTensorIndex), VEC_TENSOR(T), \
                VEC_TENSOR(T), UnaryRepeatParams)
VEC_FLEXIBLE_COMPARE(Compares)
VEC_FLEXIBLE_COMPARE(CompareScalar)

// `Unused` cannot be deduced, so these are chosen only by a call that names its template arguments.
#define VEC_FLEXIBLE_SELECT(First, Second) \
    VEC_COUNTED(Select, Select, \
                (typename Unused, typename U, const BinaryConfig& config, typename T, \
                 int scalarIndex = config.scalarTensorIndex), \
                VEC_SELECT_OPERANDS(First, Second)) \
    VEC_EACH_MASK(VEC_MASKED, Select, Select, \
                  (typename Unused, typename U, bool isSetMask, const BinaryConfig& config, typename T, \
                   int scalarIndex = config.scalarTensorIndex), \
                  VEC_SELECT_OPERANDS(First, Second), (const BinaryRepeatParams& params))
VEC_SELECT(PrimT<T>, VEC_TENSOR(T))
VEC_FLEXIBLE_SELECT(VEC_TENSOR(T), VEC_TENSOR(T))
VEC_FLEXIBLE_SELECT(VEC_TENSOR(T), PrimT<T>)
VEC_FLEXIBLE_SELECT(PrimT<T>, VEC_TENSOR(T))
#endif
}
