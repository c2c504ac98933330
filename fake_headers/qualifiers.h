// The language's extensions, as annotations that the front end reads.
#pragma once

#define ASC_MARK(text) __attribute__((annotate("asc:" text)))
#define ASC_OP(text) ASC_MARK("op:" text)
#define ASC_HANDLE ASC_MARK("handle")
#define ASC_PACKED(name) ASC_MARK("packed:" name)

#define __global__ ASC_MARK("global")
#define __aicore__ ASC_MARK("aicore")
#define __host__ ASC_MARK("host")
#define __host_aicore__ ASC_MARK("host") ASC_MARK("aicore")
#define __aicpu__ ASC_MARK("aicpu")
#define __vector__ ASC_MARK("vector")
#define __cube__ ASC_MARK("cube")
#define __mix__(cubes, vectors) ASC_MARK("mix(" #cubes "," #vectors ")")
#define __simd_vf__ ASC_MARK("simd_vf")
#define __simd_callee__ ASC_MARK("simd_callee")
#define __simt_vf__ ASC_MARK("simt_vf")
#define __simt_callee__ ASC_MARK("simt_callee")
#define __callee__ ASC_MARK("callee")
#define __launch_bounds__(threads, ...) __attribute__((annotate("asc:launch_bounds", threads)))
#define LAUNCH_BOUND(...) __launch_bounds__(__VA_ARGS__)
#define ASCENDC_HOST __host__
#define ASCENDC_AICORE __aicore__
#define ASCENDC_HOST_AICORE __host_aicore__

// The compiler's own spellings, for a source that defines a qualifier itself. frontend/text.py rewrites `[aicore]`.
#define cce_aicore annotate("asc:aicore")
#define cce_host annotate("asc:host")
#define cce_kernel annotate("asc:global")
#define cce_global annotate("asc:space:gm")
#define cce_unif_buff annotate("asc:space:ubuf")
#define $core ASC_MARK("aicore")
#define $host ASC_MARK("host")

// Real address spaces would reject much valid code, so pointers carry theirs at run time. They are part of types too
// only in a source that needs it: see frontend/address_spaces.py. There, only 1 and 3 to 5 convert to plain pointers.
#ifdef ASC_TYPED_SPACES
#define ASC_SPACE(number) __attribute__((address_space(number)))
#else
#define ASC_SPACE(number)
#endif
#define __gm__ ASC_MARK("space:gm") ASC_SPACE(1)
#define __ubuf__ ASC_MARK("space:ubuf") ASC_SPACE(3)
#define __local_mem__ __ubuf__
#define __cbuf__ ASC_MARK("space:cbuf") ASC_SPACE(5)
#define __ca__ ASC_MARK("space:ca") ASC_SPACE(6)
#define __cb__ ASC_MARK("space:cb") ASC_SPACE(7)
#define __cc__ ASC_MARK("space:cc") ASC_SPACE(8)
#define __fbuf__ ASC_MARK("space:fbuf") ASC_SPACE(9)
#define __biasbuf__ ASC_MARK("space:biasbuf") ASC_SPACE(10)
#define __ssbuf__ ASC_MARK("space:ssbuf") ASC_SPACE(4)
#define __kfc_workspace__ ASC_MARK("workspace")
#define GM_ADDR __gm__ uint8_t*
#ifdef ASC_TYPED_SPACES
#include "typed_spaces.h"
#endif

// Hints to the vendor compiler that change no result.
#define __forceinline__ inline
#define __noinline__
#define __no_simd_vf_fusion__
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__
#define __disable_kernel_type_autoinfer__
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __maxnreg__(...)
#define __schedmode__(...)

#define __VEC_SCOPE__ if (const bool __vec_scope = true)

// The body lets a lambda or a local type be an argument; calls never reach it.
template <auto function, typename... Arguments>
ASC_OP("language.asc_vf_call") __aicore__ inline void asc_vf_call(Arguments&&... arguments)
{
    function(arguments...);
}

namespace AscendC {
template <auto function, typename... Arguments>
ASC_OP("language.asc_vf_call") __aicore__ inline void VF_CALL(Arguments&&... arguments)
{
    function(arguments...);
}
}
