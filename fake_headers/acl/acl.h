// The part of the ACL runtime that a program needs to launch its own kernels.
#pragma once

// In a host build this becomes a body that hands the call to ascinterp/host/runtime.py.
#ifndef ASC_SERVED
#define ASC_SERVED(...) ;
#endif

using aclError = int;
using aclrtContext = void*;
using aclrtStream = void*;
using aclrtEvent = void*;
using aclmdlRI = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0, ACL_ERROR_NONE = 0, ACL_ERROR_INVALID_PARAM = 100000,
    ACL_ERROR_UNINITIALIZE = 100001, ACL_ERROR_REPEAT_INITIALIZE = 100002, ACL_ERROR_BAD_ALLOC = 200000,
    ACL_ERROR_FAILURE = 500001, ACL_RT_SUCCESS = 0, ACL_ERROR_RT_PARAM_INVALID = 107000,
    ACL_ERROR_RT_INVALID_DEVICEID = 107001, ACL_ERROR_RT_MEMORY_ALLOCATION = 207001;
constexpr uint32_t ACL_EVENT_SYNC = 1, ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2, ACL_EVENT_TIME_LINE = 8,
    ACL_STREAM_FAST_LAUNCH = 1, ACL_STREAM_FAST_SYNC = 2;

enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST, ACL_MEMCPY_HOST_TO_DEVICE, ACL_MEMCPY_DEVICE_TO_HOST, ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT
};
enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY, ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P, ACL_MEM_MALLOC_NORMAL_ONLY_P2P, ACL_MEM_MALLOC_HUGE1G_ONLY,
    ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100, ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000
};
enum aclrtDevAttr { ACL_DEV_ATTR_AICORE_CORE_NUM = 101, ACL_DEV_ATTR_CUBE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM = 201 };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclrtStreamStatus { ACL_STREAM_STATUS_COMPLETE, ACL_STREAM_STATUS_NOT_READY };
enum aclrtEventRecordedStatus { ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE };
enum aclmdlRICaptureMode {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL, ACL_MODEL_RI_CAPTURE_MODE_RELAXED
};
enum aclDataType {
    ACL_DT_UNDEFINED = -1, ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_INT32, ACL_UINT8, ACL_INT16 = 6, ACL_UINT16,
    ACL_UINT32, ACL_INT64, ACL_UINT64, ACL_DOUBLE, ACL_BOOL, ACL_BF16 = 27
};
enum aclFormat { ACL_FORMAT_UNDEFINED = -1, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND, ACL_FORMAT_FRACTAL_NZ = 29 };

extern "C" {
aclError aclInit(const char* configPath) ASC_SERVED(configPath)
aclError aclFinalize() ASC_SERVED()
const char* aclGetRecentErrMsg() ASC_SERVED()
aclError aclrtGetLastError(aclrtLastErrLevel level) ASC_SERVED()
aclError aclrtPeekAtLastError(aclrtLastErrLevel level) ASC_SERVED()
float aclFloat16ToFloat(aclFloat16 value);
aclFloat16 aclFloatToFloat16(float value);

aclError aclrtSetDevice(int32_t deviceId) ASC_SERVED(deviceId)
aclError aclrtResetDevice(int32_t deviceId) ASC_SERVED()
aclError aclrtResetDeviceForce(int32_t deviceId) ASC_SERVED()
aclError aclrtGetDevice(int32_t* deviceId) ASC_SERVED(deviceId)
aclError aclrtGetDeviceCount(uint32_t* count) ASC_SERVED(count)
aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) ASC_SERVED(attr, value)
aclError aclrtGetRunMode(aclrtRunMode* mode) ASC_SERVED(mode)
const char* aclrtGetSocName() ASC_SERVED()
aclError aclrtSynchronizeDevice() ASC_SERVED()
aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) ASC_SERVED()
aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) ASC_SERVED(context, deviceId)
aclError aclrtDestroyContext(aclrtContext context) ASC_SERVED()
aclError aclrtSetCurrentContext(aclrtContext context) ASC_SERVED(context)
aclError aclrtGetCurrentContext(aclrtContext* context) ASC_SERVED(context)

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) ASC_SERVED(devPtr, size)
aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) ASC_SERVED(devPtr, size)
aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) ASC_SERVED(devPtr, size)
aclError aclrtFree(void* devPtr) ASC_SERVED(devPtr)
aclError aclrtMallocHost(void** hostPtr, size_t size) ASC_SERVED(hostPtr, size)
aclError aclrtFreeHost(void* hostPtr) ASC_SERVED(hostPtr)
aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind)
    ASC_SERVED(dst, destMax, src, count)
aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
    aclrtStream stream) ASC_SERVED(dst, destMax, src, count, stream)
aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
    aclrtMemcpyKind kind) ASC_SERVED(dst, dpitch, src, spitch, width, height)
aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
    aclrtMemcpyKind kind, aclrtStream stream) ASC_SERVED(dst, dpitch, src, spitch, width, height, stream)
aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count)
    ASC_SERVED(devPtr, maxCount, value, count)
aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream)
    ASC_SERVED(devPtr, maxCount, value, count, stream)

aclError aclrtCreateStream(aclrtStream* stream) ASC_SERVED(stream)
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag) ASC_SERVED(stream)
aclError aclrtDestroyStream(aclrtStream stream) ASC_SERVED(stream)
aclError aclrtDestroyStreamForce(aclrtStream stream) ASC_SERVED(stream)
aclError aclrtSynchronizeStream(aclrtStream stream) ASC_SERVED(stream)
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) ASC_SERVED(stream)
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) ASC_SERVED(stream, status)
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) ASC_SERVED(stream, event)

aclError aclrtCreateEvent(aclrtEvent* event) ASC_SERVED(event)
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) ASC_SERVED(event)
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) ASC_SERVED(event)
aclError aclrtDestroyEvent(aclrtEvent event) ASC_SERVED(event)
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) ASC_SERVED(event, stream)
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) ASC_SERVED(event, stream)
aclError aclrtSynchronizeEvent(aclrtEvent event) ASC_SERVED(event)
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) ASC_SERVED(event)
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) ASC_SERVED(event, status)
aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) ASC_SERVED(ms, start, end)

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) ASC_SERVED(stream)
aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* graph) ASC_SERVED(stream, graph)
aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream) ASC_SERVED(graph, stream)
aclError aclmdlRIDestroy(aclmdlRI graph) ASC_SERVED(graph)
aclError aclmdlRIDebugJsonPrint(aclmdlRI graph, const char* path, uint32_t flags);
}

#include "platform.h"
