// The chip's sizes, from a context.
#pragma once
#include "log.h"

namespace Ops::Base {
template <typename Context> auto PlatformOf(const Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
}

template <typename Context> uint32_t GetAivCoreNum(const Context* context) { return PlatformOf(context).GetCoreNumAiv(); }
template <typename Context> uint32_t GetAicCoreNum(const Context* context) { return PlatformOf(context).GetCoreNumAic(); }

template <typename Context> uint32_t GetWorkspaceSize(const Context* context)
{
    return PlatformOf(context).GetLibApiWorkSpaceSize();
}

template <typename Context> uint32_t GetUbSize(const Context* context)
{
    uint64_t size;
    PlatformOf(context).GetCoreMemSize(platform_ascendc::CoreMemType::UB, size);
    return size;
}

template <typename Context> uint32_t GetUbBlockSize(const Context*) { return 32; }
template <typename Context> uint32_t GetVRegSize(const Context*) { return 256; }
template <typename Context> uint32_t GetCacheLineSize(const Context*) { return 256; }
template <typename Context> uint32_t GetSectorCacheLineSize(const Context*) { return 128; }
template <typename Context> uint32_t GetNddmaDcacheSize(const Context*) { return 8 << 10; }
template <typename Context> uint32_t GetSimtMaxThreadNum(const Context*) { return 2048; }
template <typename Context> uint32_t GetSimtMaxDCacheSize(const Context*) { return 128 << 10; }
}
