import numpy as np
import pytest
from numpy.testing import assert_array_equal
from snippets import Snippets

kernels = Snippets("""
using In = TQue<TPosition::VECIN, 1>;
using Out = TQue<TPosition::VECOUT, 1>;
template <TPosition source, TPosition target, int depth>
__aicore__ bool IsIdle(TQueBind<source, target, depth>& queue) { return queue.HasIdleBuffer(); }
class Spaced {
public:
    __aicore__ Spaced() { Init(); }
    template <typename Queue>
    __aicore__ void InitBuffer(Queue& queue, uint32_t bytes)
    {
        queue.InitStartBufHandle(GetBufHandle(GetCurBufSize()), 1, bytes);
        queue.InitBufHandle(this, 0, GetBufHandle(0), GetCurAddr(), bytes);
        SetCurAddr(GetCurAddr() + 2 * bytes);
        SetCurBufSize(GetCurBufSize() + 1);
    }
    EXTERN_IMPL_BUFPOOL(Spaced, TPosition::VECCALC, 4);
};
""")
X = np.arange(4096, dtype=np.float32)
CHIPS = ["dav-3510", "dav-2201"]

DOUBLING = {
    "two queues": """
        TPipe pipe; In in_; Out out_;
        pipe.InitBuffer(in_, 2, 256); pipe.InitBuffer(out_, 2, 256);
        for (int i = 0; i < 6; ++i) {
            auto u = in_.AllocTensor<T>(); DataCopy(u, x[64 * i], 64); in_.EnQue(u);
            u = in_.DeQue<T>(); auto v = out_.AllocTensor<T>(); Add(v, u, u, 64); out_.EnQue(v); in_.FreeTensor(u);
            v = out_.DeQue<T>(); DataCopy(y[64 * i], v, 64); out_.FreeTensor(v);
        }
        in_.FreeAllEvent();""",
    "loading ahead": """
        TPipe pipe; TQue<TPosition::VECIN, 2> in_; Out out_;
        pipe.InitBuffer(in_, 2, 256); pipe.InitBuffer(out_, 1, 256);
        for (int i = 0; i < 7; ++i) {
            if (i < 6) { auto u = in_.AllocTensor<T>(); DataCopy(u, x[64 * i], 64); in_.EnQue(u); }
            if (i == 0) continue;
            auto u = in_.DeQue<T>(); auto v = out_.AllocTensor<T>(); Add(v, u, u, 64); in_.FreeTensor(u);
            out_.EnQue(v); v = out_.DeQue<T>(); DataCopy(y[64 * i - 64], v, 64); out_.FreeTensor(v);
        }""",
    "one bound queue": """
        TPipe pipe; TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> both; pipe.InitBuffer(both, 2, 256);
        for (int i = 0; i < 6; ++i) {
            auto u = both.AllocTensor<T>(); DataCopy(u, x[64 * i], 64);
            both.EnQue<TPosition::GM, TPosition::VECIN>(u); u = both.DeQue<TPosition::GM, TPosition::VECIN, T>();
            Add(u, u, u, 64);
            both.EnQue<TPosition::VECOUT, TPosition::GM>(u); u = both.DeQue<TPosition::VECOUT, TPosition::GM, T>();
            DataCopy(y[64 * i], u, 64); both.FreeTensor(u);
        }""",
    "in place": """
        TPipe pipe; TQue<TPosition::VECIN, 0> in_; TQue<TPosition::VECOUT, 0> out_;
        pipe.InitBuffer(in_, 1, 256); pipe.InitBuffer(out_, 1, 256);
        LocalTensor<T> u, v;
        for (int i = 0; i < 6; ++i) {
            in_.AllocTensor(u); DataCopy(u, x[64 * i], 64); in_.EnQue(u);
            in_.DeQue(u); out_.AllocTensor(v); v = u + u; out_.EnQue(v); in_.FreeTensor(u);
            out_.DeQue(v); DataCopy(y[64 * i], v, 64); out_.FreeTensor(v);
        }""",
    "pools that share memory": """
        TPipe pipe; TBufPool<TPosition::VECCALC> pools[2];
        pipe.InitBufPool(pools[0], 512); pipe.InitBufPool(pools[1], 512, pools[0]);
        for (int i = 0; i < 6; ++i) {
            In in_; Out out_; auto& pool = pools[i % 2];
            if (i > 1) WAIT();
            pool.InitBuffer(in_, 1, 256); pool.InitBuffer(out_, 1, 256);
            auto u = in_.AllocTensor<T>(); DataCopy(u, x[64 * i], 64); in_.EnQue(u);
            u = in_.DeQue<T>(); auto v = out_.AllocTensor<T>(); Add(v, u, u, 64); out_.EnQue(v); in_.FreeTensor(u);
            v = out_.DeQue<T>(); DataCopy(y[64 * i], v, 64); out_.FreeTensor(v);
            pool.Reset();
        }""",
}
DOUBLING = {name: kernels.add(body) for name, body in DOUBLING.items()}


@pytest.mark.parametrize("arch", CHIPS)
@pytest.mark.parametrize("name", DOUBLING)
def test_queues_order_their_pipes(name, arch):
    assert_array_equal(DOUBLING[name](arch=arch)[:384], 2 * X[:384])


FACTS = {
    "addresses round up to blocks": (
        """TPipe pipe; In q; TBuf<> t; pipe.InitBuffer(q, 2, 40); pipe.InitBuffer(t, 100);
        auto u = q.AllocTensor<T>(), v = q.AllocTensor<T>();
        SAY(u.GetPhyAddr()); SAY(v.GetPhyAddr()); SAY(v.GetSize()); SAY(t.Get<T>().GetPhyAddr());
        SAY(t.Get<half>().GetSize()); SAY(t.Get<T>(5).GetSize()); SAY(t.GetWithOffset<T>(8, 32).GetPhyAddr());
        q.FreeTensor(u); q.FreeTensor(v);""",
        [0, 64, 16, 128, 64, 5, 160],
    ),
    "state of a queue": (
        """TPipe pipe; In q; pipe.InitBuffer(q, 1, 32);
        SAY(IsIdle(q)); auto u = q.AllocTensor<T>(); SAY(q.HasIdleBuffer()); SAY(q.VacantInQue());
        u.SetUserTag(9); q.EnQue(u); SAY(q.VacantInQue()); SAY(q.HasTensorInQue()); SAY(q.GetTensorCountInQue());
        SAY(q.GetState(u) == TBufState::ENQUE); u = q.DeQue<T>(); SAY(u.GetUserTag());
        SAY(u.GetPosition() == int(TPosition::VECIN)); q.FreeTensor(u);""",
        [1, 0, 1, 0, 1, 1, 1, 9, 1],
    ),
    "Reset and Destroy start again": (
        """TPipe pipe; TBuf<> t; pipe.InitBuffer(t, 64); pipe.InitBuffer(t, 64); SAY(t.Get<T>().GetPhyAddr());
        pipe.Reset(); pipe.InitBuffer(t, 64); SAY(t.Get<T>().GetPhyAddr());
        pipe.Destroy(); pipe.Init(); GetTPipePtr()->InitBuffer(t, 32); pipe.InitBuffer(t, 32);
        SAY(t.Get<T>().GetPhyAddr()); pipe.DestroyWithoutPipeAll();""",
        [64, 0, 32],
    ),
    "chosen addresses": (
        """TPipe pipe; In q; pipe.InitBuffer(q, Std::make_tuple(512, 64), Std::make_tuple(128, 32));
        auto u = q.AllocTensor<T>(), v = q.AllocTensor<T>();
        SAY(u.GetPhyAddr()); SAY(v.GetPhyAddr()); SAY(v.GetSize()); q.FreeTensor(u); q.FreeTensor(v);""",
        [512, 128, 8],
    ),
    "a pool of the user's own": (
        """TPipe pipe; TBuf<> first, t; pipe.InitBuffer(first, 32); Spaced pool; pipe.InitBufPool(pool, 512);
        In q; pool.InitBuffer(q, 64); pool.InitBuffer(t, 64);
        auto u = q.AllocTensor<T>(); SAY(u.GetPhyAddr()); SAY(t.Get<T>().GetPhyAddr()); q.FreeTensor(u);""",
        [32, 160],
    ),
    "what is left": (
        """TPipe pipe; TBuf<> t; pipe.InitBuffer(t, 1024); LocalTensor<uint8_t> rest;
        SAY((PopStackBuffer<uint8_t, TPosition::LCM>(rest))); SAY(rest.GetPhyAddr()); SAY(rest.GetSize());""",
        [1, 1024, 247 * 1024],
    ),
    "allocator": (
        """LocalMemAllocator<> ub; auto u = ub.Alloc<T, 16>(); auto v = ub.Alloc<TPosition::VECIN, half>(32);
        SAY(u.GetPhyAddr()); SAY(v.GetPhyAddr()); SAY(v.GetSize()); SAY(ub.GetCurAddr());""",
        [0, 64, 32, 128],
    ),
    "event ids": (
        """TPipe pipe; constexpr auto E = HardEvent::V_S;
        SAY(pipe.FetchEventID(E)); SAY(pipe.AllocEventID<E>()); SAY(pipe.AllocEventID<E>());
        SAY(pipe.FetchEventID<HardEvent::S_V>()); pipe.ReleaseEventID<E>(0); SAY(pipe.FetchEventID<E>());""",
        [0, 0, 1, 0, 0],
    ),
    "queues hold mutex ids": (
        """TPipe pipe; In q; pipe.InitBuffer(q, 2, 32);
        SAY(AllocMutexID()); SAY(AllocMutexID()); ReleaseMutexID(2); SAY(AllocMutexID());""",
        [2, 3, 2],
    ),
}
FACTS = {name: (kernels.facts(body), expected) for name, (body, expected) in FACTS.items()}


@pytest.mark.parametrize("name", FACTS)
def test_bookkeeping(name):
    kernel, expected = FACTS[name]
    assert kernel.said() == expected


CUBE = kernels.add(
    """
    TPipe pipe; TQue<TPosition::A1, 1> l1; TQue<TPosition::B2, 1> l0b; TQue<TPosition::CO1, 1> l0c;
    TSCM<TPosition::GM> shared;
    pipe.InitBuffer(l1, 2, 512); pipe.InitBuffer(l0b, 1, 512); pipe.InitBuffer(l0c, 1, 512);
    pipe.InitBuffer(shared, 1, 1024);
    for (int i = 0; i < 3; ++i) {
        auto u = l1.AllocTensor<T>(), v = l0b.AllocTensor<T>(), w = l0c.AllocTensor<T>(), s = shared.AllocTensor<T>();
        DataCopy(u, x, 128); l1.EnQue(u); u = l1.DeQue<T>();
        y(4 * i) = u.GetPhyAddr(); y(4 * i + 1) = v.GetPhyAddr(); y(4 * i + 2) = w.GetPhyAddr();
        y(4 * i + 3) = s.GetPhyAddr();
        l1.FreeTensor(u); l0b.FreeTensor(v); l0c.FreeTensor(w); shared.FreeTensor(s);
    }""",
    kind="__cube__",
)


def test_each_cube_memory_has_its_own_addresses():
    top = 511 * 1024
    assert CUBE()[:12].tolist() == [0, 0, 0, top, 512, 0, 0, top, 0, 0, 0, top]


START = "TPipe pipe; In q; pipe.InitBuffer(q, 1, 256); auto u = q.AllocTensor<T>();\n"
FAULTS = {
    "DeQue when empty": START + "@|q.EnQue(u);@ u = q.DeQue<T>();  // error queue-misuse\n q.FreeTensor(u);",
    "exhausted": START + "@|q.FreeTensor(u);@ u = q.AllocTensor<T>();  // error queue-misuse\n q.FreeTensor(u);",
    "double free": START + "q.FreeTensor(u);\n @q.FreeTensor(u);|@  // error queue-misuse",
    "never freed": START[:-1] + "@|q.FreeTensor(u);@  // warning queue-misuse",
    "EnQue after free": START + "q.FreeTensor(u);\n @q.EnQue(u);|@  // error use-after-free",
    "stale after the next Alloc": START
    + """q.FreeTensor(u); auto v = q.AllocTensor<T>();
        DataCopy(@u|v@, x, 8);  // error use-after-free
        q.FreeTensor(v);""",
    "not from a queue": START + "q.FreeTensor(@a|u@);  // error queue-misuse",
    "no InitBuffer": """
        TPipe pipe; In q; @|pipe.InitBuffer(q, 1, 32);@
        auto u = q.AllocTensor<T>();  // error queue-misuse
        q.FreeTensor(u);""",
    "deeper than its depth": """
        TPipe pipe; TQue<TPosition::VECIN, @1|2@> q; pipe.InitBuffer(q, 2, 32);
        auto u = q.AllocTensor<T>(), v = q.AllocTensor<T>(); q.EnQue(u);
        q.EnQue(v);  // error queue-misuse
        u = q.DeQue<T>(); v = q.DeQue<T>(); q.FreeTensor(u); q.FreeTensor(v);""",
    "an input queue does not order a copy out": """
        TPipe pipe; @In|TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>@ q; pipe.InitBuffer(q, 1, 32);
        auto u = q.AllocTensor<T>(); DataCopy(u, x, 8); q.EnQue(u); u = q.DeQue<T>();
        DataCopy(y, u, 8);  // error pipe-race
        q.FreeTensor(u);""",
    "UB is full": """
        TPipe pipe; TBuf<> s, t; pipe.InitBuffer(s, TOTAL_UB_SIZE - 64);
        pipe.InitBuffer(t, @65|64@);  // error ub-overflow""",
    "the allocator is full": "LocalMemAllocator<> ub; ub.Alloc<half>(TOTAL_UB_SIZE @|/ 2@);  // error ub-overflow",
    "the pool is full": """
        TPipe pipe; TBufPool<TPosition::VECCALC> pool; TBuf<> t; pipe.InitBufPool(pool, 64);
        pool.InitBuffer(t, @96|64@);  // error ub-overflow""",
    "an odd size misaligns the next tensor": """
        LocalMemAllocator<> ub; ub.Alloc<T>(@5|8@); auto u = ub.Alloc<T>(8);
        DataCopy(u, x, 8);  // error misaligned""",
    "more than the TBuf": "TPipe pipe; TBuf<> t; pipe.InitBuffer(t, 64); t.Get<T>(@64|16@);  // warning bad-argument",
    "no event id left": """
        TPipe pipe;
        for (int i = 0; i < @9|8@; ++i) pipe.AllocEventID<HardEvent::V_S>();  // error event-id-range""",
}
FAULTS = {name: kernels.twins(body) for name, body in FAULTS.items()}


@pytest.mark.parametrize("arch", CHIPS)
@pytest.mark.parametrize("name", FAULTS)
def test_fault_and_its_twin(name, arch):
    for kernel in FAULTS[name]:
        kernel(arch=arch)


MANY_BUFFERS = """
    TPipe pipe; In q; pipe.InitBuffer(q, 9, 32);
    for (int i = 0; i < 9; ++i) { auto u = q.AllocTensor<T>(); q.FreeTensor(u); }"""
WITH_MUTEXES = kernels.add(MANY_BUFFERS)
WITH_EVENTS = kernels.add(MANY_BUFFERS + "  // error event-id-range", arch="dav-2201")


def test_only_queues_that_use_events_can_run_out_of_them():
    WITH_MUTEXES()
    WITH_EVENTS()


AFTER_RESET = """
    TPipe pipe; In i; Out o;
    for (int t = 0; t < 2; ++t) {
        pipe.InitBuffer(i, 1, 256 << %s); pipe.InitBuffer(o, 1, 256);
        auto u = i.AllocTensor<T>(); DataCopy(u, x, 64 << %s); i.EnQue(u); u = i.DeQue<T>(); %s
        auto v = o.AllocTensor<T>(); Abs(v, u, 64); i.FreeTensor(u); o.EnQue(v); v = o.DeQue<T>();
        DataCopy(y[64 * t], v, 64); o.FreeTensor(v); pipe.Reset();
    }"""
SAME_LAYOUT = kernels.add(AFTER_RESET % (0, 0, ""))
NEW_LAYOUT = kernels.add(AFTER_RESET % ("t", "t", ""))
NEW_LAYOUT_WITH_EVENTS = kernels.add(AFTER_RESET % ("t", "t", "// error pipe-race"), arch="dav-2201")
AROUND_QUEUES = kernels.twins("""
    TPipe pipe; Duplicate(a, 1.0f, 64); pipe.Reset(); @|WAIT();@
    DataCopy(a, x, 64);  // error pipe-race""")


def test_reset_orders_only_what_the_sdk_does():
    for kernel in (SAME_LAYOUT, NEW_LAYOUT, NEW_LAYOUT_WITH_EVENTS, *AROUND_QUEUES):
        kernel()
    SAME_LAYOUT(arch="dav-2201")


POOLS = """
    TPipe pipe; TBufPool<TPosition::VECCALC> p, q; In i, j; Out o, r; TBuf<> t;
    pipe.InitBufPool(p, 512); pipe.InitBufPool(q, 512, p); p.InitBuffer(i, 1, 256); p.InitBuffer(o, 1, 256);
    auto u = i.AllocTensor<T>(); DataCopy(u, x, 64); i.EnQue(u); u = i.DeQue<T>();
    auto v = o.AllocTensor<T>(); Abs(v, u, 64); i.FreeTensor(u); o.EnQue(v); v = o.DeQue<T>();
    DataCopy(y, v, 64); o.FreeTensor(v); p.Reset(); @|WAIT();@"""
AFTER_POOL = {
    "GM is read back": """
        q.InitBuffer(j, 1, 256); u = j.AllocTensor<T>();
        DataCopy(u, y, 64); j.FreeTensor(u);  // error pipe-race""",
    "a TBuf takes over": """
        q.InitBuffer(t, 512);
        DataCopy(t.Get<T>()[64], x, 64);  // error pipe-race""",
    "a longer queue takes over": """
        q.InitBuffer(j, 1, 512); u = j.AllocTensor<T>();
        DataCopy(u, x, 128); j.FreeTensor(u);  // warning pipe-race""",
}
AFTER_POOL = {name: kernels.twins(POOLS + body) for name, body in AFTER_POOL.items()}


@pytest.mark.parametrize("arch", CHIPS)
@pytest.mark.parametrize("name", AFTER_POOL)
def test_resetting_a_pool_is_no_barrier(name, arch):
    for kernel in AFTER_POOL[name]:
        kernel(arch=arch)


CONFIGURED = [
    kernels.add("""
        struct Members { In one, many[2]; TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bound; } m; TPipe pipe;
        pipe.InitBuffer(m.one, 1, 32); pipe.InitBuffer(m.many[1], 1, 32); pipe.InitBuffer(m.bound, 1, 32);"""),
    *kernels.twins("""
        static constexpr TQueConfig config = {.bufferLen = 256, .bufferNumber = 2};
        TPipe pipe; TQue<TPosition::VECIN, 1, &config> q;
        pipe.InitBuffer(q, @1|2@, 256);  // error bad-argument"""),
    *kernels.twins("""
        static constexpr TQueConfig config = {.enableLoopQueue = @true|false@};
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1, &config> q;  // note unsupported"""),
]


def test_a_queue_keeps_to_its_configuration():
    for kernel in CONFIGURED:
        kernel()


IN_RESERVE = kernels.twins("LocalMemAllocator<> ub; ub.Alloc<uint8_t>(TOTAL_UB_SIZE @+ 1|@);  // warning ub-overflow")


def test_an_allocator_may_end_in_the_reserved_top():
    for kernel in IN_RESERVE:
        kernel()
