// Atomics of threads. Each returns what the address held before.
#pragma once

namespace AscendC::Internal {
template <typename T> struct Exactly { using type = T; };
}
// Where the memory is part of a pointer's type, a template needs a form for each.
#ifdef ASC_TYPED_SPACES
#define ASC_SIMT_SPACES(X) X() X(__gm__) X(__ubuf__)
#else
#define ASC_SIMT_SPACES(X) X()
#endif

// The address alone decides the type, and the other operands convert to it.
#define SIMT_OPERAND typename AscendC::Internal::Exactly<T>::type
#define SIMT_ATOMIC(space, name, Name, ...)                                                                           \
    template <typename T> ASC_OP("simt.Atomic" #Name) __simt_callee__ T asc_atomic_##name(space T* address, __VA_ARGS__); \
    namespace AscendC::Simt {                                                                                         \
    template <typename T> ASC_OP("simt.Atomic" #Name) __simt_callee__ T Atomic##Name(space T* address, __VA_ARGS__);  \
    }
#define SIMT_ATOMICS(space)                                                                                           \
    SIMT_ATOMIC(space, add, Add, SIMT_OPERAND value) SIMT_ATOMIC(space, sub, Sub, SIMT_OPERAND value)                 \
    SIMT_ATOMIC(space, max, Max, SIMT_OPERAND value) SIMT_ATOMIC(space, min, Min, SIMT_OPERAND value)                 \
    SIMT_ATOMIC(space, inc, Inc, SIMT_OPERAND value) SIMT_ATOMIC(space, dec, Dec, SIMT_OPERAND value)                 \
    SIMT_ATOMIC(space, and, And, SIMT_OPERAND value) SIMT_ATOMIC(space, or, Or, SIMT_OPERAND value)                   \
    SIMT_ATOMIC(space, xor, Xor, SIMT_OPERAND value) SIMT_ATOMIC(space, exch, Exch, SIMT_OPERAND value)               \
    SIMT_ATOMIC(space, cas, Cas, SIMT_OPERAND expected, SIMT_OPERAND value)
ASC_SIMT_SPACES(SIMT_ATOMICS)
#undef SIMT_ATOMICS
#undef SIMT_ATOMIC
#undef SIMT_OPERAND
