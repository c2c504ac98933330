// Order, special registers, atomics and scalar arithmetic.
#pragma once

__aicore__ inline void asc_init()
{
    if ASC_IS_AIV {
        set_atomic_none();
        set_mask_norm();
        set_vector_mask(~0ul, ~0ul);
    }
}

ASC_OP("sync.set_flag") __aicore__ void asc_sync_notify(pipe_t source, pipe_t target, event_t id);
ASC_OP("sync.wait_flag") __aicore__ void asc_sync_wait(pipe_t source, pipe_t target, event_t id);
__aicore__ inline void asc_sync_notify(pipe_t source, pipe_t target, int id) { set_flag(source, target, event_t(id)); }
__aicore__ inline void asc_sync_wait(pipe_t source, pipe_t target, int id) { wait_flag(source, target, event_t(id)); }
ASC_OP("sync.PipeBarrier") __aicore__ void asc_sync_pipe(pipe_t pipe);
ASC_OP("sync.DataSyncBarrier") __aicore__ void asc_sync_data_barrier(mem_dsb_t memory);
__aicore__ inline void asc_sync() { pipe_barrier(PIPE_ALL); }
__aicore__ inline void asc_sync_vec() { pipe_barrier(PIPE_ALL); }

#define C_AFTER_COPIES(name, source, other) \
    __aicore__ inline void name(int id) \
    { \
        set_flag(source, other, event_t(id)); \
        set_flag(source, PIPE_V, event_t(id)); \
        wait_flag(source, other, event_t(id)); \
        wait_flag(source, PIPE_V, event_t(id)); \
        pipe_barrier(source); \
    }
C_AFTER_COPIES(asc_sync_mte2, PIPE_MTE2, PIPE_MTE3)
C_AFTER_COPIES(asc_sync_mte3, PIPE_MTE3, PIPE_MTE2)
#undef C_AFTER_COPIES

#if __NPU_ARCH__ == 3510
enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };
ASC_OP("mutex.get_buf") __aicore__ void asc_lock(pipe_t pipe, uint8_t id, bool mode = false);
ASC_OP("mutex.rls_buf") __aicore__ void asc_unlock(pipe_t pipe, uint8_t id, bool mode = false);
ASC_OP("cross_core.CrossCoreSetFlag") __aicore__ void asc_sync_intra_arrive(pipe_t pipe, uint8_t id, uint8_t mode = 4);
ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void asc_sync_intra_wait(pipe_t pipe, uint8_t id, uint8_t mode = 4);
#define C_WAIT(name) ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void name(pipe_t pipe, uint16_t id);
#else
#define C_WAIT(name) __aicore__ inline void name(pipe_t, uint16_t id) { wait_flag_dev(id); }
#endif
#define C_MEETING(scope, number) \
    ASC_OP("cross_core.CrossCoreSetFlag") \
    __aicore__ void asc_sync_##scope##_arrive(pipe_t pipe, uint16_t id, uint8_t mode = number); \
    C_WAIT(asc_sync_##scope##_wait)
C_MEETING(inter, 0) C_MEETING(subblock, 1) C_MEETING(block, 2)
#undef C_MEETING
#undef C_WAIT

__aicore__ inline int64_t asc_get_block_idx() { return get_block_idx(); }
__aicore__ inline int64_t asc_get_block_num() { return get_block_num(); }
__aicore__ inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
__aicore__ inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
__aicore__ inline int64_t asc_get_system_cycle() { return AscendC::GetSystemCycle(); }
__aicore__ inline int64_t asc_get_ctrl() { return get_ctrl(); }
__aicore__ inline void asc_set_ctrl(uint64_t value) { set_ctrl(value); }
__aicore__ inline uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }
#if __NPU_ARCH__ == 3510
__callee__ __aicore__ constexpr int64_t asc_get_vf_len() { return AscendC::VECTOR_REG_WIDTH; }
__aicore__ inline int64_t asc_get_ar_spr() { return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(); }
__aicore__ inline int64_t asc_get_squeeze_status() { return asc_get_ar_spr(); }
#endif

#define C_ATOMIC(operation, type, suffix) \
    __aicore__ inline void asc_set_atomic_##operation##_##type() { set_atomic_##operation(); set_atomic_##suffix(); }
#define C_ATOMICS(operation) \
    C_ATOMIC(operation, float, f32) C_ATOMIC(operation, float16, f16) C_ATOMIC(operation, bfloat, bf16) \
    C_ATOMIC(operation, int, s32) C_ATOMIC(operation, int16, s16) C_ATOMIC(operation, int8, s8)
C_ATOMICS(add) C_ATOMICS(max) C_ATOMICS(min)
#undef C_ATOMICS
#undef C_ATOMIC
__aicore__ inline void asc_set_atomic_none() { set_atomic_none(); }

__aicore__ inline void asc_dcci_single(__gm__ void* address) { dcci(address, SINGLE_CACHE_LINE); }
__aicore__ inline void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL); }
__aicore__ inline void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT); }

__aicore__ inline int64_t asc_clz(uint64_t value) { return clz(value); }
__aicore__ inline int64_t asc_popc(uint64_t value) { return bcnt1(value); }
__aicore__ inline int64_t asc_zero_bits_cnt(uint64_t value) { return bcnt0(value); }
__aicore__ inline int64_t asc_ffs(uint64_t value) { return sff1(value); }
__aicore__ inline int64_t asc_ffz(uint64_t value) { return sff0(value); }
__aicore__ inline int64_t asc_sflbits(int64_t value) { return sflbits(value); }
__aicore__ inline uint64_t asc_set_nthbit(uint64_t value, int64_t bit) { return sbitset1(value, bit); }
__aicore__ inline uint64_t asc_clear_nthbit(uint64_t value, int64_t bit) { return sbitset0(value, bit); }
