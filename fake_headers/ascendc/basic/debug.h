// Printing, assertions and profiling marks.
#pragma once

namespace AscendC::Internal {
// Enumerations and the built-in variables print as numbers.
template <typename T>
using Printed = typename Conditional<__is_enum(T) || SupportType<T, BlockIndex, BlockCount>(), int64_t, T>::type;

template <typename... Values>
ASC_OP("debug.printf") __callee__ __aicore__ int Print(const char* format, Values... rest);
}

template <typename... Values>
__callee__ __aicore__ int printf(const char* format, Values... rest)
{
    return AscendC::Internal::Print(format, AscendC::Internal::Printed<Values>(rest)...);
}
template <typename... Values>
__callee__ __aicore__ void PRINTF(const char* format, Values... rest) { printf(format, rest...); }
ASC_OP("debug.Trap") __callee__ __aicore__ void trap();
ASC_OP("system.GetSystemCycle") __host__ __aicore__ uint64_t clock();

#define ASC_DUMP(name, space)                                                                                         \
    template <typename T>                                                                                             \
    ASC_OP("debug.DumpPointer") __callee__ __aicore__ void name(space T* address, uint32_t label, uint32_t count);
ASC_DUMP(asc_dump, )
ASC_DUMP(asc_dump_gm, __gm__)
ASC_DUMP(asc_dump_ubuf, __ubuf__)
ASC_DUMP(asc_dump_cbuf, __cc__)
ASC_DUMP(asc_dump_l1buf, __cbuf__)
#undef ASC_DUMP
template <typename T, typename Register, typename = typename Register::ActualT>
ASC_OP("debug.DumpRegister") __simd_callee__ void asc_dump(Register& values, uint32_t label, uint32_t count);
template <typename T, typename Register>
ASC_OP("debug.DumpRegister") __simd_callee__ void asc_dump_reg(Register& values, uint32_t label, uint32_t count);

// These feed the vendor's profiler, and change no result.
__aicore__ inline void asc_time_stamp(uint32_t) {}
__aicore__ inline void asc_prof_start() {}
__aicore__ inline void asc_prof_stop() {}
template <pipe_t pipe = PIPE_S> __aicore__ inline void asc_mark_stamp(uint16_t) {}
template <pipe_t pipe, uint16_t index> __aicore__ inline void asc_mark_stamp() {}
#define TRACE_START(...)
#define TRACE_STOP(...)

namespace AscendC {
using ::printf;
using ::PRINTF;
ASC_OP("debug.Trap") __aicore__ void Trap();

#define ASC_DUMPS(Tensor)                                                                                             \
    template <typename T>                                                                                             \
    ASC_OP("debug.DumpTensor") __aicore__ void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count);   \
    template <typename T>                                                                                             \
    ASC_OP("debug.DumpTensor")                                                                                        \
    __aicore__ void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& info);       \
    template <typename T>                                                                                             \
    ASC_OP("debug.DumpTensor")                                                                                        \
    __aicore__ void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t skipped, uint32_t count);
ASC_DUMPS(LocalTensor)
ASC_DUMPS(GlobalTensor)
#undef ASC_DUMPS

// Bounds for the vendor's own memory checker. The model knows each allocation's size.
template <typename T> __aicore__ inline void OOMCheckAddrRange(__gm__ T*, uint64_t) {}
template <typename T> __aicore__ inline void OOMCheckTensorListRange(__gm__ T*, int) {}

__aicore__ inline void PrintTimeStamp(uint32_t) {}
__aicore__ inline void MetricsProfStart() {}
__aicore__ inline void MetricsProfStop() {}
template <pipe_t pipe> __aicore__ inline void MarkStamp(uint16_t) {}
template <pipe_t pipe, uint16_t index> __aicore__ inline void MarkStamp() {}

namespace Internal {
ASC_OP("debug.Fail") __host__ __callee__ __aicore__ void Fail(const char* condition);
template <typename... Values>
ASC_OP("debug.Fail") __callee__ __aicore__ void Fail(const char* condition, const char* format, Values... rest);
}
}

#if defined(NDEBUG) || (defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0)
#define assert(...) ((void)0)
#define ascendc_assert(...) ((void)0)
#else
#define assert(condition, ...) ((condition) ? (void)0 : ::AscendC::Internal::Fail(#condition, ##__VA_ARGS__))
#define ascendc_assert(condition, ...) ((condition) ? (void)0 : ::AscendC::Internal::Fail(#condition, ##__VA_ARGS__))
#endif
#define ASSERT_MSG(condition, ...) ((condition) ? (void)0 : ::AscendC::Internal::Fail(#condition, __VA_ARGS__))

// The vendor's CPU debugger alone evaluates these.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define ASCENDC_DEBUG_WARNING(...)
#define ASCENDC_CHECK_VALUE_RANGE(...)
#define ASCENDC_CHECK_TPOSITION(...)
#define ASCENDC_CHECK_TENSOR_PTR_ALIGN(...)
#define ASCENDC_REPORT_CHECK_ERROR(...)
#define ASCENDC_REPORT_OVERFLOW_MEM(...)
#define KERNEL_LOG_INTERNAL(...)
#define KERNEL_LOG(...)
#define DEBUG_CODE(...)
