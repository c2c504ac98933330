// ACL's profiler. Its calls only label or time a launch, so here they succeed and do nothing.
#pragma once
#include <stddef.h>
#include <stdint.h>

// Programs that must build with older toolkits declare these three themselves, under this guard.
#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
struct aclprofTensor {
    uint32_t type, format, dataType, shapeDim, shape[8];
};
struct aclprofTensorInfo {
    uint64_t opNameId, opTypeId;
    uint32_t resv, tensorNum, kernelType, blockNums;
    void* stream;
    aclprofTensor* tensors;
};
struct aclprofEventAttributes {
    uint16_t version, size;
    uint32_t messageType;
    union {
        aclprofTensorInfo* tensorInfo;
    } message;
};
#endif

constexpr uint64_t ACL_PROF_ACL_API = 0x1, ACL_PROF_TASK_TIME = 0x2, ACL_PROF_AICORE_METRICS = 0x4,
    ACL_PROF_AICPU = 0x8, ACL_PROF_L2CACHE = 0x10, ACL_PROF_HCCL_TRACE = 0x20, ACL_PROF_TRAINING_TRACE = 0x40,
    ACL_PROF_MSPROFTX = 0x80, ACL_PROF_RUNTIME_API = 0x100, ACL_PROF_TASK_TIME_L0 = 0x800,
    ACL_PROF_TASK_MEMORY = 0x1000, ACL_PROF_OP_ATTR = 0x4000;

enum aclprofAicoreMetrics {
    ACL_AICORE_ARITHMETIC_UTILIZATION, ACL_AICORE_PIPE_UTILIZATION, ACL_AICORE_MEMORY_BANDWIDTH,
    ACL_AICORE_L0B_AND_WIDTH, ACL_AICORE_RESOURCE_CONFLICT_RATIO, ACL_AICORE_MEMORY_UB, ACL_AICORE_L2_CACHE,
    ACL_AICORE_PIPE_EXECUTE_UTILIZATION, ACL_AICORE_MEMORY_ACCESS, ACL_AICORE_NONE = 0xFF
};
enum aclprofConfigType {
    ACL_PROF_ARGS_MIN, ACL_PROF_STORAGE_LIMIT, ACL_PROF_SYS_HARDWARE_MEM_FREQ = 3, ACL_PROF_LLC_MODE,
    ACL_PROF_SYS_IO_FREQ, ACL_PROF_SYS_INTERCONNECTION_FREQ, ACL_PROF_DVPP_FREQ, ACL_PROF_HOST_SYS,
    ACL_PROF_HOST_SYS_USAGE, ACL_PROF_HOST_SYS_USAGE_FREQ
};
struct aclprofAicoreEvents;
struct aclprofConfig {};

inline int aclprofInit(const char* resultPath, size_t length) { return 0; }
inline int aclprofFinalize() { return 0; }
inline int aclprofSetConfig(aclprofConfigType type, const char* config, size_t length) { return 0; }
inline aclprofConfig* aclprofCreateConfig(uint32_t* devices, uint32_t count, aclprofAicoreMetrics metrics,
    const aclprofAicoreEvents* events, uint64_t dataTypes)
{
    static aclprofConfig config;
    return &config;
}
inline int aclprofDestroyConfig(const aclprofConfig* config) { return 0; }
inline int aclprofStart(const aclprofConfig* config) { return 0; }
inline int aclprofStop(const aclprofConfig* config) { return 0; }

inline void* aclprofCreateStamp()
{
    static char stamp;
    return &stamp;
}
inline void aclprofDestroyStamp(void* stamp) {}
inline int aclprofSetStampTraceMessage(void* stamp, const char* message, uint32_t length) { return 0; }
inline int aclprofMark(void* stamp) { return 0; }
inline int aclprofMarkEx(const char* message, size_t length, void* stream) { return 0; }
inline int aclprofPush(void* stamp) { return 0; }
inline int aclprofPop() { return 0; }
inline int aclprofRangeStart(void* stamp, uint32_t* range) { return *range = 0; }
inline int aclprofRangeStop(uint32_t range) { return 0; }
inline int aclprofRangePushEx(aclprofEventAttributes* attributes) { return 0; }
inline int aclprofRangePop() { return 0; }

// The same text gives the same id.
inline uint64_t aclprofStr2Id(const char* text)
{
    uint64_t id = 1;
    for (; *text; ++text) {
        id = id * 131 + static_cast<unsigned char>(*text);
    }
    return id;
}
