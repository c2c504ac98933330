// Starting threads, telling them apart, and ordering them.
#pragma once
#include "dim3.h"

namespace cce { using ::dim3; }

// The front end works out such a variable's value, or the one field that is read, wherever it is named.
#define SIMT_COORDINATES(name, Name)                                                                                  \
    template <int axis> ASC_OP("simt." #Name) __simt_callee__ unsigned __asc_##name();                                \
    ASC_MARK("computed") const dim3 name(__asc_##name<0>(), __asc_##name<1>(), __asc_##name<2>());
SIMT_COORDINATES(threadIdx, ThreadIdx)
SIMT_COORDINATES(blockDim, BlockDim)
SIMT_COORDINATES(blockIdx, BlockIdx)
SIMT_COORDINATES(gridDim, GridDim)
#undef SIMT_COORDINATES
constexpr int32_t warpSize = 32;

template <auto function, typename... Arguments>
ASC_OP("language.asc_vf_call") ASC_MARK("starts_threads")
__aicore__ inline void asc_vf_call(dim3 threads, Arguments&&... arguments)
{
    function(arguments...);
}

ASC_OP("simt.Barrier") __simt_callee__ void asc_syncthreads();
ASC_OP("simt.Barrier") __simt_callee__ void __sync_workitems();
ASC_OP("simt.Fence") __simt_callee__ void asc_threadfence();
ASC_OP("simt.Fence") __simt_callee__ void __threadfence();
ASC_OP("simt.BlockFence") __simt_callee__ void asc_threadfence_block();
ASC_OP("simt.BlockFence") __simt_callee__ void __threadfence_block();
// As a template, this gives way to the scalar call of the C API.
template <typename = void> ASC_OP("simt.Invalidate") __simt_callee__ void asc_dcci_single(void* address);
ASC_OP("simt.Invalidate") __simt_callee__ void asc_dcci_entire(void* address);

namespace AscendC::Internal {
// 0 for GM, 1 for UB, and 2 for a thread's own stack.
ASC_OP("simt.Space") __simt_callee__ unsigned SpaceOf(const void* address);
}

namespace AscendC::Simt {
using Dim3 = dim3;

template <auto function, typename... Arguments>
ASC_OP("language.asc_vf_call") ASC_MARK("starts_threads")
__aicore__ inline void VF_CALL(Dim3 threads, Arguments&&... arguments)
{
    function(arguments...);
}

template <int32_t axis = 0> ASC_OP("simt.ThreadIdx") __simt_callee__ uint32_t GetThreadIdx();
template <int32_t axis = 0> __simt_callee__ inline uint32_t GetThreadNum()
{
    if constexpr (axis >= 0 && axis <= 2) return __asc_blockDim<axis>();
    else return 0;
}
template <int32_t axis = 0> ASC_OP("simt.BlockIdx") __simt_callee__ uint32_t GetBlockIdx();
template <int32_t axis = 0> ASC_OP("simt.GridDim") __simt_callee__ uint32_t GetBlockNum();
__simt_callee__ inline int32_t GetWarpSize() { return warpSize; }

ASC_OP("simt.Barrier") __simt_callee__ void ThreadBarrier();
ASC_OP("simt.Fence") __simt_callee__ void ThreadFence();

using ::printf;
using ::PRINTF;
}
