// Atomics of threads. Each returns what the address held before.
#pragma once

namespace AscendC::Internal {
template <typename T> struct Exactly { using type = T; };
}
// The address alone decides the type, and the other operands convert to it.
#define SIMT_OPERAND typename AscendC::Internal::Exactly<T>::type
#define SIMT_ATOMIC(name, Name)                                                                                       \
    template <typename T> ASC_OP("simt.Atomic" #Name) __simt_callee__ T asc_atomic_##name(T* address, SIMT_OPERAND value); \
    namespace AscendC::Simt {                                                                                         \
    template <typename T> ASC_OP("simt.Atomic" #Name) __simt_callee__ T Atomic##Name(T* address, T value);            \
    }
SIMT_ATOMIC(add, Add)
SIMT_ATOMIC(sub, Sub)
SIMT_ATOMIC(exch, Exch)
SIMT_ATOMIC(max, Max)
SIMT_ATOMIC(min, Min)
SIMT_ATOMIC(inc, Inc)
SIMT_ATOMIC(dec, Dec)
SIMT_ATOMIC(and, And)
SIMT_ATOMIC(or, Or)
SIMT_ATOMIC(xor, Xor)
template <typename T>
ASC_OP("simt.AtomicCas") __simt_callee__ T asc_atomic_cas(T* address, SIMT_OPERAND expected, SIMT_OPERAND value);
namespace AscendC::Simt {
template <typename T> ASC_OP("simt.AtomicCas") __simt_callee__ T AtomicCas(T* address, T expected, T value);
}
#undef SIMT_ATOMIC
#undef SIMT_OPERAND
