// The C API. Each call forwards to the operation of the same meaning, and what has none is left undeclared.
#pragma once
#include "../kernel_operator.h"

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV

#define C_LOCAL(T, pointer) AscendC::Internal::LocalAt<T>(pointer)
#define C_GLOBAL(T, pointer) AscendC::Internal::GlobalAt<T>(pointer)
// The same call, and then a barrier on every pipe.
#define C_SYNC(name) \
    template <typename... Arguments> __aicore__ void asc_##name##_sync(Arguments... arguments) \
    { asc_##name(arguments...); pipe_barrier(PIPE_ALL); }

namespace AscendC::Internal {
ASC_OP("language.NotModelled") __callee__ __aicore__ void NotForwarded(const char* what);
}

#include "system.h"
#include "copy.h"
#include "cube.h"
#if __NPU_ARCH__ == 3510
#include "reg_compute.h"
#include "reg_memory.h"
#include "reg_convert.h"
#else
#include "vector.h"
#endif

#undef C_LOCAL
#undef C_GLOBAL
#undef C_SYNC
