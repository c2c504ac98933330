// Atomic copies, scalar atomics, and the scalar unit's data cache.
#pragma once

// The compiler's own spellings.
ASC_OP("atomics.DisableDmaAtomic") __aicore__ void set_atomic_none();
ASC_OP("atomics.SetAtomicAdd") __aicore__ void set_atomic_add();
ASC_OP("atomics.SetAtomicMax") __aicore__ void set_atomic_max();
ASC_OP("atomics.SetAtomicMin") __aicore__ void set_atomic_min();
template <typename T = float> ASC_OP("atomics.SetAtomicType") __aicore__ void set_atomic_f32();
template <typename T = half> ASC_OP("atomics.SetAtomicType") __aicore__ void set_atomic_f16();
template <typename T = bfloat16_t> ASC_OP("atomics.SetAtomicType") __aicore__ void set_atomic_bf16();
template <typename T = int32_t> ASC_OP("atomics.SetAtomicType") __aicore__ void set_atomic_s32();
template <typename T = int16_t> ASC_OP("atomics.SetAtomicType") __aicore__ void set_atomic_s16();
template <typename T = int8_t> ASC_OP("atomics.SetAtomicType") __aicore__ void set_atomic_s8();

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
ASC_OP("scalar.dcci") __aicore__ void dcci(__gm__ void* address, uint64_t entire, uint64_t target = 0);
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
ASC_OP("sync.DataSyncBarrier") __aicore__ void dsb(mem_dsb_t memory);

namespace AscendC {
template <typename T> ASC_OP("atomics.SetAtomicType") __aicore__ void SetAtomicType();
template <typename T> ASC_OP("atomics.SetAtomicAdd") __aicore__ void SetAtomicAdd();
template <typename T> ASC_OP("atomics.SetAtomicMax") __aicore__ void SetAtomicMax();
template <typename T> ASC_OP("atomics.SetAtomicMin") __aicore__ void SetAtomicMin();
ASC_OP("atomics.DisableDmaAtomic") __aicore__ void DisableDmaAtomic();
ASC_OP("atomics.DisableDmaAtomic") __aicore__ void SetAtomicNone();

#if __NPU_ARCH__ == 3510
template <typename T> ASC_OP("atomics.AtomicAdd") __aicore__ T AtomicAdd(__gm__ T* address, T value);
template <typename T> ASC_OP("atomics.AtomicMax") __aicore__ T AtomicMax(__gm__ T* address, T value);
template <typename T> ASC_OP("atomics.AtomicMin") __aicore__ T AtomicMin(__gm__ T* address, T value);
template <typename T> ASC_OP("atomics.AtomicExch") __aicore__ T AtomicExch(__gm__ T* address, T value);
template <typename T> ASC_OP("atomics.AtomicCas") __aicore__ T AtomicCas(__gm__ T* address, T expected, T value);
#endif

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };
template <AtomicDtype type, AtomicOp operation> __aicore__ void SetStoreAtomicConfig();
__aicore__ void GetStoreAtomicConfig(uint16_t& type, uint16_t& operation);

template <typename T> ASC_OP("scalar.ReadGmByPassDCache") __aicore__ T ReadGmByPassDCache(__gm__ T* address);
template <typename T>
ASC_OP("scalar.WriteGmByPassDCache") __aicore__ void WriteGmByPassDCache(__gm__ T* address, T value);

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <typename T, CacheLine extent, DcciDst target = DcciDst::CACHELINE_ALL>
ASC_OP("scalar.DataCacheCleanAndInvalid") __aicore__ void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor);
template <typename T, CacheLine extent, DcciDst target>
ASC_OP("scalar.DataCacheCleanAndInvalid") __aicore__ void DataCacheCleanAndInvalid(const LocalTensor<T>& tensor);

// Prefetching changes speed alone, and is always finished.
template <typename T>
__aicore__ inline void DataCachePreload(const GlobalTensor<uint64_t>&, const T) {}
__aicore__ inline void ICachePreLoad(int64_t) {}
__aicore__ inline int64_t GetICachePreloadStatus() { return 0; }
}
