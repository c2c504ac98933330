// Reads the checkout's message queues, by which vector cores ask the cube core for a Matmul.
#pragma once

#ifndef MAX_MSG_COUNT
#define MAX_MSG_COUNT 64
#endif
#define SSBUF_ADDR __ssbuf__ uint32_t*

// The compiler's own calls, as far as the queues use them.
namespace AscendC::Messages {
__aicore__ inline void Preload(const void*, int64_t) {}

#if __NPU_ARCH__ == 2201
template <typename T = uint32_t> ASC_OP("tensor.At") __aicore__ LocalTensor<T> InL1(const __cbuf__ void* pointer);

// `shape` holds the count of rows, and from bit 16 the blocks in each.
__aicore__ inline void FillL1(__cbuf__ void* dst, uint64_t shape, uint32_t value)
{
    Fill(InL1(dst), InitConstValueParams<uint32_t>(shape & 0x7fff, shape >> 16 & 0x7fff, 0, value));
}
__aicore__ inline void CopyFromL1(__gm__ void* dst, const __cbuf__ void* src, uint8_t, uint16_t rows, uint16_t blocks,
                                  uint16_t srcGap, uint16_t dstGap)
{
    DataCopy(Internal::GlobalAt<uint32_t>(dst), InL1(src), {rows, blocks, srcGap, dstGap});
}
#endif
}

#define dc_preload Messages::Preload
#define copy_ubuf_to_gm_align_v2 Internal::PostRows
#define create_cbuf_matrix Messages::FillL1
#define copy_cbuf_to_gm Messages::CopyFromL1
// The queues define a Barrier of their own. It, and their empty `asm` statements, hold back only the compiler.
#define Barrier CompilerBarrier
#define __asm__
#define __volatile__(...)

#if __NPU_ARCH__ == 2201
#include "impl/basic_api/dav_c220/kfc/kfc_comm_client.h"
#include "impl/basic_api/dav_c220/kfc/kfc_comm_server.h"
#elif KFC_C310_SSBUF
template <> struct AscendC::Internal::SignalsCube<AscendC::TPosition::VECIN> : std::true_type {};
template <> struct AscendC::Internal::SignalsCube<AscendC::TPosition::VECOUT> : std::true_type {};
template <> struct AscendC::Internal::SignalsCube<AscendC::TPosition::VECCALC> : std::true_type {};
#include "impl/basic_api/dav_3510/kfc/kfc_comm_client.h"
#include "impl/basic_api/dav_3510/kfc/kfc_comm_server.h"
#else
#include "impl/basic_api/dav_3510/kfc/kfc_comm_client_gm.h"
#include "impl/basic_api/dav_3510/kfc/kfc_comm_server_gm.h"
#endif

#undef dc_preload
#undef copy_ubuf_to_gm_align_v2
#undef create_cbuf_matrix
#undef copy_cbuf_to_gm
#undef Barrier
#undef __asm__
#undef __volatile__

namespace AscendC {
// No such message is sent: a vector core's copy to a TSCM buffer goes by `ask_cube` in ops/messages.py.
__aicore__ inline void ScmDataCopy(void*) {}
__aicore__ inline void ScmDataCopyND2NZ(void*) {}
}
