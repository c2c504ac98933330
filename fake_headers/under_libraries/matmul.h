// The inner names of the basic API that the source of Matmul counts on.
#pragma once

#include "message_path.h"

#ifndef __ASC_USE_RESERVED_UBUF__
#define __ASC_USE_RESERVED_UBUF__(...)
#endif
#ifndef ASCENDC_REPORT_NOT_SUPPORT
#define ASCENDC_REPORT_NOT_SUPPORT(...)
#endif

namespace AscendC {
class KfcCommClient;  // MatmulImpl's header names it, also in a kernel that reads no message queues

__aicore__ inline int64_t GetBlockIdxImpl() { return GetBlockIdx(); }
__aicore__ inline int64_t GetSubBlockIdxImpl() { return GetSubBlockIdx(); }
__aicore__ inline int64_t GetTaskRationImpl() { return GetTaskRatio(); }

namespace Impl::Detail {
constexpr uint8_t inc = 0;  // the compiler's name for a load whose addresses go up
}

template <bool first, bool second, typename Both, typename First, typename Second, typename Neither>
struct ConditionalMulti {
    using type = std::conditional_t<first, std::conditional_t<second, Both, First>,
                                    std::conditional_t<second, Second, Neither>>;
};

__aicore__ inline void InitShareBufStart(TPipe* pipe, uint32_t mode, uint32_t* sizes, uint32_t, uint8_t subBlock)
{
    Internal::StartSharing(*pipe, mode, sizes[0], sizes[1], subBlock);
}
__aicore__ inline void InitShareBufEnd(TPipe* pipe) { Internal::EndSharing(*pipe); }

#if __NPU_ARCH__ == 3510
// A cube core tells its second vector core's flags from the first's by this offset.
constexpr uint16_t INTRA_NUM = 16;
__aicore__ inline uint8_t GetIntraFlagId(uint8_t object, uint8_t event, uint8_t subBlock)
{
    return subBlock * INTRA_NUM + object + event;
}

template <typename Queue>
__aicore__ inline uint64_t GetTQueHeadAddr(const Queue& queue) { return Internal::FirstAddress(queue); }

// What a TBufHandle points to.
struct TBufType {
    ASC_ACCESSORS static TEventID enQueEvtID;

private:
    __aicore__ TEventID __asc_get() { return Internal::CrossCoreId(reinterpret_cast<TBufHandle>(this)); }
};
#endif
}
