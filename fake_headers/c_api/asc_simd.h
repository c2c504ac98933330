// The C API. Each call forwards to the operation of the same meaning, and what has none is left undeclared.
#pragma once
#include "../kernel_operator.h"

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV

#define C_LOCAL(T, pointer) AscendC::Internal::LocalAt<T>(pointer)
#define C_GLOBAL(T, pointer) AscendC::Internal::GlobalAt<T>(pointer)
#define C_L1(T, pointer) AscendC::Internal::InL1<T>(pointer)
// The same call, and then a barrier on every pipe.
#define C_SYNC(name) \
    template <typename... Arguments> __aicore__ void asc_##name##_sync(Arguments... arguments) \
    { asc_##name(arguments...); pipe_barrier(PIPE_ALL); }
#define C_CUBE(name, parameters, ...) \
    template <typename T> __aicore__ void asc_##name parameters { if ASC_IS_AIC { __VA_ARGS__; } }

namespace AscendC::Internal {
ASC_OP("language.NotModelled") __callee__ __aicore__ void NotForwarded(const char* what);
}

#include "system.h"
#include "copy.h"
#include "cube_memories.h"
#include "cube_in.h"
#include "cube_loads.h"
#include "cube_product.h"
#include "cube_out.h"
#if __NPU_ARCH__ == 3510
#include "reg_compute.h"
#include "reg_memory.h"
#include "reg_convert.h"
#else
#include "vector.h"
#endif

#undef C_LOCAL
#undef C_GLOBAL
#undef C_L1
#undef C_SYNC
#undef C_CUBE
