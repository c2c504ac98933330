// What the vendor compiler itself defines.
#pragma once

#if __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#ifdef __DAV_CUBE__
#define __DAV_C310_CUBE__ 1
#else
#define __DAV_C310_VEC__ 1
#endif
#else
#define __CCE_AICORE__ 220
#ifdef __DAV_CUBE__
#define __DAV_C220_CUBE__ 1
#else
#define __DAV_C220_VEC__ 1
#endif
#endif

#ifdef __DAV_CUBE__
#define SPLIT_CORE_CUBE
#else
#define SPLIT_CORE_VEC
#endif

// For frontend/older_clang.py: `T`, unless the condition names no type.
template <typename Condition, typename T> using __asc_if = T;

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE, KERNEL_TYPE_MIX_VECTOR_CORE, KERNEL_TYPE_MAX
};
template <KernelMetaType type> ASC_OP("language.TaskType") __aicore__ void __asc_task_type();
template <KernelMetaType type, uint64_t key> ASC_OP("language.TaskType") __aicore__ void __asc_task_type();
#define KERNEL_TASK_TYPE_DEFAULT(type) __asc_task_type<type>();
#define KERNEL_TASK_TYPE(key, type) __asc_task_type<type, key>();

#define ENABLE_FEATURE_FOR_COMPILE(...)
#define ENABLE_FEATURE_FOR_TILING(...)
#define ENABLE_DETERMINISTIC()
#define PRELOAD(length) {}
#define ASCEND_IS_AICORE constexpr(true)
#define ASCENDC_SHAPE(rank, ...) rank, (const uint32_t[]){__VA_ARGS__}

__callee__ __aicore__ constexpr int32_t get_repeat_ceiling(int32_t count, int32_t perRepeat)
{
    return (count + perRepeat - 1) / perRepeat;
}

// The address of the kernel's own arguments. Lint takes it for any number.
ASC_OP("language.NotModelled") __aicore__ uint64_t get_para_base(const char* what = "get_para_base");

#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))

using float16_t = _Float16;
using float32_t = float;

// As packs these are the least specialised overloads, so the user's own functions of these names win.
template <typename... T> __aicore__ constexpr auto min(T... pair) { return std::min<std::common_type_t<T...>>(pair...); }
template <typename... T> __aicore__ constexpr auto max(T... pair) { return std::max<std::common_type_t<T...>>(pair...); }
template <typename... T> __aicore__ constexpr auto abs(T... one) { return std::abs(one...); }
ASC_OP("language.sqrt") __aicore__ float __asc_sqrt(float value);
template <typename... T> __aicore__ inline std::enable_if_t<(__is_same(T, float) && ...), float> sqrt(T... one)
{
    return __asc_sqrt(one...);
}
