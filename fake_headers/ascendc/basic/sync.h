// Order between the pipes of a core, and between cores.
#pragma once

// The compiler's own spellings.
ASC_OP("sync.set_flag") __aicore__ void set_flag(pipe_t source, pipe_t target, event_t id);
ASC_OP("sync.wait_flag") __aicore__ void wait_flag(pipe_t source, pipe_t target, event_t id);
ASC_OP("sync.PipeBarrier") __aicore__ void pipe_barrier(pipe_t pipe);
#if __NPU_ARCH__ == 3510
ASC_OP("mutex.get_buf") __aicore__ void get_buf(pipe_t pipe, uint8_t id, bool mode);
ASC_OP("mutex.rls_buf") __aicore__ void rls_buf(pipe_t pipe, uint8_t id, bool mode);
ASC_OP("cross_core.CrossCoreSetFlag") __aicore__ void set_intra_block(pipe_t pipe, uint8_t id, uint8_t mode = 4);
ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void wait_intra_block(pipe_t pipe, uint8_t id, uint8_t mode = 4);
ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void wait_flag_dev(pipe_t pipe, uint16_t id);
#else
ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void wait_flag_dev(uint16_t id);
#endif
ASC_OP("cross_core.ffts_cross_core_sync") __aicore__ void ffts_cross_core_sync(pipe_t pipe, uint64_t message);

namespace AscendC {
enum class HardEvent : uint8_t {
    MTE2_MTE1, MTE1_MTE2, MTE1_M, M_MTE1, MTE2_V, V_MTE2, MTE3_V, V_MTE3, M_V, V_M, V_V, MTE3_MTE1, MTE1_MTE3, MTE1_V,
    MTE2_M, M_MTE2, V_MTE1, M_FIX, FIX_M, MTE3_MTE2, MTE2_MTE3, S_V, V_S, S_MTE2, MTE2_S, S_MTE3, MTE3_S, MTE2_FIX,
    FIX_MTE2, FIX_S, M_S, FIX_MTE3, MTE1_FIX, FIX_MTE1, FIX_FIX, MAX
};
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
using TEventID = int8_t;
using MutexID = uint8_t;
constexpr TEventID INVALID_TEVENTID = -1;
constexpr MutexID MAX_MUTEXID = 27;

template <HardEvent event> ASC_OP("sync.SetFlag") __aicore__ void SetFlag(int32_t id);
template <HardEvent event> ASC_OP("sync.WaitFlag") __aicore__ void WaitFlag(int32_t id);
template <pipe_t pipe> ASC_OP("sync.PipeBarrier") __aicore__ void PipeBarrier();
template <MemDsbT memory> ASC_OP("sync.DataSyncBarrier") __aicore__ void DataSyncBarrier();

// It holds back only the compiler, and orders no pipe.
__aicore__ inline void Barrier() {}

template <int count = 1>
__aicore__ inline void Nop()
{
    if constexpr (count > 0) PipeBarrier<PIPE_ALL>();
}

template <pipe_t source, pipe_t target>
class TQueSync {
public:
    __aicore__ void SetFlag(TEventID id) { set_flag(source, target, static_cast<event_t>(id)); }
    __aicore__ void WaitFlag(TEventID id) { wait_flag(source, target, static_cast<event_t>(id)); }
};

class Mutex {
public:
    template <pipe_t pipe> ASC_OP("mutex.Lock") __aicore__ static void Lock(MutexID id);
    template <pipe_t pipe> ASC_OP("mutex.Unlock") __aicore__ static void Unlock(MutexID id);
};
ASC_OP("mutex.AllocMutexID") __aicore__ MutexID AllocMutexID();
ASC_OP("mutex.ReleaseMutexID") __aicore__ void ReleaseMutexID(MutexID id);

template <uint8_t mode, pipe_t pipe>
ASC_OP("cross_core.CrossCoreSetFlag") __aicore__ void CrossCoreSetFlag(uint16_t id);
template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void CrossCoreWaitFlag(uint16_t id);

// Older names for the same two.
template <pipe_t pipe, uint8_t mode = 2>
ASC_OP("cross_core.CrossCoreSetFlag") __aicore__ void NotifyEvent(uint16_t id);
template <pipe_t pipe = PIPE_S, uint8_t mode = 0>
ASC_OP("cross_core.CrossCoreWaitFlag") __aicore__ void WaitEvent(uint16_t id);

__aicore__ inline uint16_t GetffstMsg(uint16_t mode, uint16_t id) { return 1 | (mode & 3) << 4 | (id & 15) << 8; }

// The model needs no memory for its cross-core flags.
__aicore__ inline void SetSyncBaseAddr(uint64_t) {}

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
ASC_OP("cross_core.SyncAll") __aicore__ void SyncAll(const SyncAllConfig& how = config);

// These signal through a workspace in GM.
template <bool isAIVOnly = true>
ASC_OP("soft_sync.SyncAll") __aicore__ void SyncAll(
    const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t usedCores = 0);
template <bool isAIVOnly = true>
ASC_OP("soft_sync.IBSet") __aicore__ void IBSet(
    const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block, int32_t id);
template <bool isAIVOnly = true>
ASC_OP("soft_sync.IBWait") __aicore__ void IBWait(
    const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block, int32_t id);
ASC_OP("soft_sync.InitDetermineComputeWorkspace")
__aicore__ void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& gm, LocalTensor<int32_t>& ub);
ASC_OP("soft_sync.WaitPreBlock") __aicore__ void WaitPreBlock(GlobalTensor<int32_t>& gm, LocalTensor<int32_t>& ub);
ASC_OP("soft_sync.NotifyNextBlock")
__aicore__ void NotifyNextBlock(GlobalTensor<int32_t>& gm, LocalTensor<int32_t>& ub);

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode mode>
class ASC_HANDLE GroupBarrier {
public:
    ASC_OP("soft_sync.NewGroupBarrier") __aicore__ GroupBarrier(GM_ADDR workspace, uint32_t arrivers, uint32_t waiters);
    ASC_OP("soft_sync.Arrive") __aicore__ void Arrive(uint32_t index);
    ASC_OP("soft_sync.Wait") __aicore__ void Wait(uint32_t index);
    ASC_OP("soft_sync.GetWorkspaceLen") __aicore__ uint64_t GetWorkspaceLen();

private:
    uint64_t handle;
};

// Launches run one after another, so none has to wait for the one before.
template <pipe_t vectorPipe = PIPE_MTE3, pipe_t cubePipe = PIPE_FIX, bool force = false>
ASC_OP("system.SetNextTaskStart") __aicore__ void SetNextTaskStart();
template <bool force = false>
ASC_OP("system.WaitPreTaskEnd") __aicore__ void WaitPreTaskEnd();
}
