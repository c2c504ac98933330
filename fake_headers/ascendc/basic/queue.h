// TPipe, and the queues, buffers and pools that it gives memory to.
#pragma once

namespace AscendC {
enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

__aicore__ constexpr TQueConfig GetTQueConfig(
    bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen, uint32_t bufferNumber, uint32_t consumerSize,
    const TPosition consumer[], bool enableStaticEvtId, bool enableLoopQueue = false)
{
    TQueConfig config{nd2nz, nz2nd, scmBlockGroup, bufferLen, bufferNumber, consumerSize};
    for (uint32_t index = 0; index < consumerSize; ++index) config.consumer[index] = consumer[index];
    config.enableStaticEvtId = enableStaticEvtId;
    config.enableLoopQueue = enableLoopQueue;
    return config;
}

__aicore__ constexpr TQueConfig GetTQueConfig(int32_t mask) { return {(mask & 1) != 0, (mask & 2) != 0, (mask & 4) != 0}; }
__aicore__ constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }

namespace Internal {
// The configuration as plain numbers, which libclang can read. The two formats matter only on older chips.
template <auto mask> struct QueueConfig {
    static constexpr TQueConfig all = GetTQueConfig(mask);
    static constexpr uint32_t bufferLen = all.bufferLen, bufferNumber = all.bufferNumber;
    static constexpr uint32_t consumerSize = all.consumerSize;
    static constexpr bool scmBlockGroup = all.scmBlockGroup, enableStaticEvtId = all.enableStaticEvtId;
    static constexpr bool enableLoopQueue = all.enableLoopQueue;
};
// Whether a TSCM queue with this source and the cube core signal each other. Matmul's way of sending messages decides.
template <TPosition source> struct SignalsCube { static constexpr bool value = false; };
}
#define ASC_SETTING(type, name) type name = Internal::QueueConfig<mask>::name
#define ASC_QUEUE_CONFIG                                                                                              \
    ASC_SETTING(uint32_t, bufferLen), ASC_SETTING(uint32_t, bufferNumber), ASC_SETTING(uint32_t, consumerSize),       \
    ASC_SETTING(bool, scmBlockGroup), ASC_SETTING(bool, enableStaticEvtId), ASC_SETTING(bool, enableLoopQueue)

namespace Internal {
template <typename Queue> ASC_OP("tpipe.ClearQueue") __aicore__ void ClearQueue(Queue& queue);
template <typename Arena, typename Queue>
ASC_OP("tpipe.AddToQueue") __aicore__ void AddToQueue(Arena& arena, Queue& queue, uint32_t address, uint32_t bytes);
}

// TQue declares these again, so that a call names the queue itself and not its base.
#define ASC_QUEUE_MEMBERS                                                                                             \
    template <typename T, typename Element = PrimT<T>>                                                                \
    ASC_OP("queue.AllocTensor") __aicore__ LocalTensor<T> AllocTensor();                                              \
    template <typename T, typename Element = PrimT<T>>                                                                \
    ASC_OP("queue.AllocTensor -> tensor") __aicore__ void AllocTensor(LocalTensor<T>& tensor);                        \
    template <typename T>                                                                                             \
    ASC_OP("queue.EnQue") __aicore__ bool EnQue(const LocalTensor<T>& tensor);                                        \
    template <TPosition producer, TPosition consumer, typename T>                                                     \
    ASC_OP("queue.EnQue") __aicore__ bool EnQue(const LocalTensor<T>& tensor);                                        \
    template <typename T, typename Element = PrimT<T>>                                                                \
    ASC_OP("queue.DeQue") __aicore__ LocalTensor<T> DeQue();                                                          \
    template <TPosition producer, TPosition consumer, typename T, typename Element = PrimT<T>>                        \
    ASC_OP("queue.DeQue") __aicore__ LocalTensor<T> DeQue();                                                          \
    __aicore__ TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }                                      \
    __aicore__ TBuffAddr GetBufferAddr(TBufHandle buffer) { return Internal::Describe(Internal::Whole(buffer)); }     \
    __aicore__ void FreeBuffer(TBufHandle buffer)                                                                     \
    {                                                                                                                 \
        LocalTensor<uint8_t> tensor = Internal::Whole(buffer);                                                        \
        FreeTensor(tensor);                                                                                           \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    ASC_OP("queue.DeQueInPlace -> tensor") __aicore__ void DeQue(LocalTensor<T>& tensor);                             \
    template <typename T>                                                                                             \
    ASC_OP("queue.FreeTensor") __aicore__ void FreeTensor(LocalTensor<T>& tensor);                                    \
    template <typename T>                                                                                             \
    ASC_OP("queue.GetState") __aicore__ TBufState GetState(const LocalTensor<T>& tensor) const;                       \
    ASC_OP("queue.VacantInQue") __aicore__ bool VacantInQue();                                                        \
    ASC_OP("queue.HasTensorInQue") __aicore__ bool HasTensorInQue();                                                  \
    ASC_OP("queue.GetTensorCountInQue") __aicore__ int32_t GetTensorCountInQue();                                     \
    ASC_OP("queue.HasIdleBuffer") __aicore__ bool HasIdleBuffer();                                                    \
    ASC_OP("queue.FreeAllEvent") __aicore__ void FreeAllEvent();                                                      \
    __aicore__ void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) { Internal::ClearQueue(*this); }                \
    template <typename Pool>                                                                                          \
    __aicore__ void InitBufHandle(Pool* pool, uint32_t, TBufHandle, uint32_t address, uint32_t bytes)                 \
    {                                                                                                                 \
        Internal::AddToQueue(pool->tBufPoolImpl, *this, address, bytes);                                              \
    }

template <TPosition source, TPosition target, int32_t depth, auto mask = 0>
class ASC_HANDLE TQueBind {
public:
    ASC_OP("queue.New") __aicore__ TQueBind(
        ASC_QUEUE_CONFIG, bool signalsCube = target == TPosition::TSCM && Internal::SignalsCube<source>::value);
    ASC_QUEUE_MEMBERS

private:
    uint64_t handle;
};

// Where the data of a TQue at a position comes from, or goes to.
__aicore__ constexpr TPosition GetBufferLogicPos(TPosition position, bool isSource)
{
    switch (position) {
        case TPosition::A2: return isSource ? TPosition::A1 : position;
        case TPosition::B2:
        case TPosition::C2PIPE2GM: return isSource ? TPosition::B1 : position;
        case TPosition::C2: return isSource ? TPosition::C1 : position;
        case TPosition::CO1: return isSource ? position : TPosition::CO2;
        case TPosition::CO2: return isSource ? position : TPosition::GM;
        case TPosition::VECOUT:
        case TPosition::SPM: return isSource ? TPosition::VECOUT : TPosition::GM;
        case TPosition::VECCALC: return position;
        default: return isSource ? TPosition::GM : position;
    }
}

template <TPosition position, int32_t depth, auto mask = 0>
class ASC_HANDLE TQue
    : public TQueBind<GetBufferLogicPos(position, true), GetBufferLogicPos(position, false), depth, mask> {
public:
    ASC_OP("queue.New") __aicore__ TQue(
        TPosition source = GetBufferLogicPos(position, true), TPosition target = GetBufferLogicPos(position, false),
        ASC_QUEUE_CONFIG);
    ASC_QUEUE_MEMBERS
};
#undef ASC_QUEUE_MEMBERS
#undef ASC_QUEUE_CONFIG
#undef ASC_SETTING

template <TPosition position, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<position, TPosition::TSCM, depth, mask>;

template <TPosition position = TPosition::LCM>
class ASC_HANDLE TBuf {
public:
    ASC_OP("tpipe.NewTBuf") __aicore__ TBuf();

    template <typename T, typename Element = PrimT<T>>
    ASC_OP("tpipe.Get") __aicore__ LocalTensor<T> Get();
    template <typename T, typename Element = PrimT<T>>
    ASC_OP("tpipe.Get") __aicore__ LocalTensor<T> Get(uint32_t count);
    template <typename T, typename Element = PrimT<T>>
    ASC_OP("tpipe.Get") __aicore__ LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset);

    // A TBuf can stand in for a queue, but orders nothing.
    template <typename T, typename Element = PrimT<T>>
    ASC_OP("tpipe.Get") __aicore__ LocalTensor<T> AllocTensor();
    template <typename T, typename Element = PrimT<T>>
    ASC_OP("tpipe.Get") __aicore__ LocalTensor<T> DeQue();
    __aicore__ TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
    template <typename T> __aicore__ void EnQue(const LocalTensor<T>&) {}
    template <typename T> __aicore__ void FreeTensor(LocalTensor<T>&) {}

    __aicore__ void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    template <typename Pool>
    __aicore__ void InitBufHandle(Pool*, uint32_t, TBufHandle, uint32_t address, uint32_t bytes)
    {
        Place(address, bytes);
    }

private:
    ASC_OP("tpipe.PlaceTBuf") __aicore__ void Place(uint32_t address, uint32_t bytes);

    uint64_t handle;
};

template <TPosition position, uint32_t capacity = 4> class TBufPool;

// A TPipe and a TBufPool both hand out a range of memory.
#define ASC_POOL_MEMBERS                                                                                              \
    template <typename Queue>                                                                                         \
    ASC_OP("tpipe.InitQueue") __aicore__ bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes);                \
    template <TPosition where>                                                                                        \
    ASC_OP("tpipe.InitTBuf") __aicore__ bool InitBuffer(TBuf<where>& buffer, uint32_t bytes);                         \
    template <TPosition where, uint32_t size>                                                                         \
    ASC_OP("tpipe.InitBufPool") __aicore__ bool InitBufPool(TBufPool<where, size>& pool, uint32_t bytes);             \
    template <TPosition where, uint32_t size, typename Shared>                                                        \
    ASC_OP("tpipe.InitBufPool")                                                                                       \
    __aicore__ bool InitBufPool(TBufPool<where, size>& pool, uint32_t bytes, Shared& shared);                         \
    template <typename Custom, typename = decltype(Custom::tBufPoolImpl)>                                             \
    __aicore__ bool InitBufPool(Custom& pool, uint32_t bytes) { return InitBufPool(pool.tBufPoolImpl, bytes); }       \
    template <typename Custom, typename Shared, typename = decltype(Custom::tBufPoolImpl)>                            \
    __aicore__ bool InitBufPool(Custom& pool, uint32_t bytes, Shared& shared)                                         \
    {                                                                                                                 \
        return InitBufPool(pool.tBufPoolImpl, bytes, shared.tBufPoolImpl);                                            \
    }

template <TPosition position, uint32_t capacity>
class ASC_HANDLE TBufPool {
public:
    static constexpr TPosition poolPos = position;

    ASC_OP("tpipe.NewPool") __aicore__ TBufPool();
    ASC_POOL_MEMBERS
    ASC_OP("tpipe.ResetPool") __aicore__ void Reset();
    ASC_OP("tpipe.GetPoolAddress") __aicore__ uint32_t GetCurAddr();
    ASC_OP("tpipe.SetPoolAddress") __aicore__ void SetCurAddr(uint32_t address);

private:
    uint64_t handle;
};

// Makes a user's class a pool that places its buffers itself.
#define EXTERN_IMPL_BUFPOOL(Name, position, capacity)                                                                 \
public:                                                                                                               \
    static constexpr AscendC::TPosition poolPos = position;                                                           \
    __aicore__ ~Name() { Reset(); }                                                                                   \
    __aicore__ void Init() { bufferCount = 0; }                                                                       \
    __aicore__ void Reset() { bufferCount = 0; tBufPoolImpl.Reset(); }                                                \
    __aicore__ AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                                          \
    __aicore__ uint32_t GetCurAddr() { return tBufPoolImpl.GetCurAddr(); }                                            \
    __aicore__ void SetCurAddr(uint32_t address) { tBufPoolImpl.SetCurAddr(address); }                                \
    __aicore__ uint8_t GetCurBufSize() { return bufferCount; }                                                        \
    __aicore__ void SetCurBufSize(uint8_t count) { bufferCount = count; }                                             \
    AscendC::TBufPool<position, capacity> tBufPoolImpl;                                                               \
private:                                                                                                              \
    uint8_t bufferCount = 0

class ASC_HANDLE TPipe {
public:
    ASC_OP("tpipe.New") __aicore__ TPipe();
    ASC_OP("tpipe.Destroy") __aicore__ ~TPipe();

    ASC_OP("tpipe.Init") __aicore__ void Init();
    ASC_OP("tpipe.Reset") __aicore__ void Reset();
    ASC_OP("tpipe.Destroy") __aicore__ void Destroy();
    ASC_OP("tpipe.DestroyWithoutPipeAll") __aicore__ void DestroyWithoutPipeAll();
    ASC_POOL_MEMBERS

    // Each place is a tuple of an address and a size.
    template <typename Queue, typename A, typename B, typename... Places>
    __aicore__ bool InitBuffer(Queue& queue, const Std::tuple<A, B>& first, const Places&... others)
    {
        Internal::ClearQueue(queue);
        Internal::AddToQueue(*this, queue, Std::get<0>(first), Std::get<1>(first));
        (Internal::AddToQueue(*this, queue, Std::get<0>(others), Std::get<1>(others)), ...);
        return true;
    }

    // Spilling tensors to a workspace. Offsets and counts are in elements.
    template <typename T>
    ASC_OP("spill.InitSpmBuffer") __aicore__ void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes);
#define ASC_SPILL(name)                                                                                               \
    template <typename T>                                                                                             \
    ASC_OP("spill." #name) __aicore__ void name(const LocalTensor<T>& tensor, int32_t count, int32_t offset = 0);     \
    template <typename T>                                                                                             \
    ASC_OP("spill." #name)                                                                                            \
    __aicore__ void name(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0);
    ASC_SPILL(WriteSpmBuffer)
    ASC_SPILL(ReadSpmBuffer)
#undef ASC_SPILL

    template <HardEvent event> ASC_OP("sync.AllocEventID") __aicore__ TEventID AllocEventID();
    template <HardEvent event> ASC_OP("sync.ReleaseEventID") __aicore__ void ReleaseEventID(TEventID id);
    template <HardEvent event> ASC_OP("sync.FetchEventID") __aicore__ TEventID FetchEventID();
    ASC_OP("sync.FetchEventID") __aicore__ TEventID FetchEventID(HardEvent event);
    ASC_OP("mutex.AllocMutexID") __aicore__ MutexID AllocMutexID();
    ASC_OP("mutex.ReleaseMutexID") __aicore__ void ReleaseMutexID(MutexID id);

    template <TPosition position, typename T>
    __aicore__ LocalTensor<T> GetAbsAddr(int32_t address, int32_t count) const
    {
        return LocalTensor<T>(position, address, count);
    }

private:
    uint64_t handle;
};
#undef ASC_POOL_MEMBERS

// For the source of Matmul: see under_libraries/matmul.h.
namespace Internal {
ASC_OP("shared_space.Start")
__aicore__ void StartSharing(TPipe& pipe, uint32_t mode, uint32_t l1Bytes, uint32_t l0cBytes, uint8_t subBlock);
ASC_OP("shared_space.End") __aicore__ void EndSharing(TPipe& pipe);
template <typename Queue> ASC_OP("handles.FirstAddress") __aicore__ uint64_t FirstAddress(const Queue& queue);
ASC_OP("handles.CrossCoreId") __aicore__ TEventID CrossCoreId(TBufHandle handle);
}

template <typename T, TPosition position, typename Element = PrimT<T>>
ASC_OP("tpipe.PopStackTensor -> tensor") __aicore__ bool PopStackBuffer(LocalTensor<T>& tensor);
}

ASC_OP("tpipe.GetTPipePtr") __aicore__ AscendC::TPipe* GetTPipePtr();
