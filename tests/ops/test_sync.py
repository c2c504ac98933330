import numpy as np
import pytest
from numpy.testing import assert_array_equal
from snippets import Snippets

kernels = Snippets()
X = np.arange(4096, dtype=np.float32)

# Each way of ordering MTE3 after MTE2.
ORDERS = {
    "flag": "SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID3); WaitFlag<HardEvent::MTE2_MTE3>(3);",
    "built-in flag": "set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID1); WaitFlag<HardEvent::MTE2_MTE3>(1);",
    "built-in wait": "SetFlag<HardEvent::MTE2_MTE3>(1); wait_flag(PIPE_MTE2, PIPE_MTE3, event_t(1));",
    "TQueSync": "TQueSync<PIPE_MTE2, PIPE_MTE3> sync; sync.SetFlag(2); sync.WaitFlag(2);",
    "barrier": "PipeBarrier<PIPE_ALL>();",
    "built-in barrier": "pipe_barrier(PIPE_ALL);",
    "Nop": "Nop<2>();",
    "mutex": "Mutex::Lock<PIPE_MTE2>(4); Mutex::Unlock<PIPE_MTE2>(4); Mutex::Lock<PIPE_MTE3>(4); "
    "Mutex::Unlock<PIPE_MTE3>(4);",
    "built-in mutex": "get_buf(PIPE_MTE2, 0, true); rls_buf(PIPE_MTE2, 0, true); get_buf(PIPE_MTE3, 0, false); "
    "rls_buf(PIPE_MTE3, 0, false);",
}
ORDERS = {
    name: kernels.twins(f"DataCopy(a, x, 8); @|{order}@ DataCopy(y, a, 8);  // error pipe-race")
    for name, order in ORDERS.items()
}


@pytest.mark.parametrize("name", ORDERS)
def test_order_between_pipes(name):
    without, with_it = ORDERS[name]
    without()
    assert_array_equal(with_it()[:8], X[:8])


def exchange(order, kind="__mix__(0, 1)", blocks=3, cores=3):
    """Each core publishes a row, and then copies out its neighbour's."""
    return kernels.twins(
        f"""
        if ASCEND_IS_AIV {{
            const int me = GetBlockIdx();
            auto signals = y[2048].ReinterpretCast<int32_t>(); auto scratch = b.ReinterpretCast<int32_t>();
            DataCopy(a, x[64 * me], 64); WAIT(); DataCopy(y[64 * me], a, 64);
            @|{order}@
            DataCopy(a[64], y[64 * ((me + 1) % {cores})], 64);  // error core-race
            WAIT(); DataCopy(y[1024 + 64 * me], a[64], 64);
        }}""",
        kind=kind,
        blocks=blocks,
    ), cores


EXCHANGES = {
    "SyncAll": exchange("SyncAll();"),
    "mode 0": exchange("CrossCoreSetFlag<0, PIPE_MTE3>(8); CrossCoreWaitFlag(8);"),
    "mode 0 by message": exchange("ffts_cross_core_sync(PIPE_MTE3, GetffstMsg(0, 5)); WaitEvent(5);"),
    "mode 1": exchange("CrossCoreSetFlag<1, PIPE_MTE3>(2); CrossCoreWaitFlag<1, PIPE_MTE2>(2);", "__mix__(1, 2)", 1, 2),
    "SyncAll through GM": exchange("SyncAll(signals, scratch); SyncAll(signals, scratch, 3);"),
    "IBSet": exchange("IBSet(signals, scratch, me, 1); IBWait(signals, scratch, (me + 1) % 3, 1);"),
    "GroupBarrier": exchange("GroupBarrier<PipeMode::MTE3_MODE> all(out + 8192, 3, 3); all.Arrive(me); all.Wait(me);"),
}


@pytest.mark.parametrize("name", EXCHANGES)
def test_order_between_vector_cores(name):
    (without, with_it), cores = EXCHANGES[name]
    without()
    assert_array_equal(with_it()[1024 : 1024 + 64 * cores], np.roll(X[: 64 * cores], -64))


def relay(to_cube, from_vectors, to_vectors, from_cube):
    """The cube core adds what its two vector cores wrote, and they both copy the sum."""
    return kernels.add(
        f"""
        __gm__ int32_t* cells = (__gm__ int32_t*)out + 64 * get_block_idx();
        if ASCEND_IS_AIV {{
            WriteGmByPassDCache(cells + GetSubBlockIdx(), int32_t(GetBlockIdx() + 1)); WAIT(); {to_cube};
            {from_cube}; WriteGmByPassDCache(cells + 3 + GetSubBlockIdx(), ReadGmByPassDCache(cells + 2));
        }} else {{
            {from_vectors}; WriteGmByPassDCache(cells + 2, ReadGmByPassDCache(cells) + ReadGmByPassDCache(cells + 1));
            WAIT(); {to_vectors};
        }}""",
        kind="__mix__(1, 2)",
        blocks=2,
    )


RELAYS = {
    "mode 2": relay(
        "CrossCoreSetFlag<2, PIPE_MTE3>(1)",
        "CrossCoreWaitFlag(1)",
        "NotifyEvent<PIPE_FIX>(1)",
        "CrossCoreWaitFlag<2>(1)",
    ),
    "mode 4": relay(
        "CrossCoreSetFlag<4, PIPE_MTE3>(1)",
        "CrossCoreWaitFlag<4>(1); CrossCoreWaitFlag<4>(17)",
        "CrossCoreSetFlag<4, PIPE_FIX>(3); CrossCoreSetFlag<4, PIPE_FIX>(19)",
        "CrossCoreWaitFlag<4>(3)",
    ),
    "SyncAll": relay(*["SyncAll<false>()"] * 4),
}


@pytest.mark.parametrize(("name", "arch"), [*((name, "dav-3510") for name in RELAYS), ("mode 2", "dav-2201")])
def test_order_between_cube_and_vector_cores(name, arch):
    y = RELAYS[name](y=np.zeros((2, 64), np.int32), arch=arch)
    assert y[:, :5].tolist() == [[1, 2, 3, 3, 3], [3, 4, 7, 7, 7]]


TURNS = kernels.add(
    """
    auto signals = y[64]; InitDetermineComputeWorkspace(signals, b);
    for (int round = 0; round < 2; ++round) {
        WaitPreBlock(signals, b);
        __gm__ T* digits = (__gm__ T*)out;
        WriteGmByPassDCache(digits, ReadGmByPassDCache(digits) * 10 + T(GetBlockIdx() + 1));
        NotifyNextBlock(signals, b);
    }""",
    type="int32_t",
    blocks=3,
)


def test_blocks_take_turns():
    assert TURNS(y=np.zeros(128, np.int32))[0] == 123123


MIXED = {"kind": "__mix__(1, 2)"}
SOFT = "auto g = @x|y@.ReinterpretCast<int32_t>()[8]; SyncAll(g, a.ReinterpretCast<int32_t>());"
FAULTS = {
    "no such id": kernels.twins(
        "SetFlag<HardEvent::V_S>(@8|5@); WaitFlag<HardEvent::V_S>(5);  // error event-id-range"
    ),
    "reserved id": kernels.twins(
        "SetFlag<HardEvent::V_S>(@7|5@); WaitFlag<HardEvent::V_S>(@7|5@);  // warning event-id-range"
    ),
    "pipes that the core lacks": kernels.twins("WaitFlag<HardEvent::@MTE2_V|M_FIX@>(0);  // error wait-without-set"),
    "nested lock": kernels.twins("""
        Mutex::Lock<PIPE_V>(1); Duplicate(a, 1.0f, 8); @|Mutex::Unlock<PIPE_V>(1);@
        Mutex::Lock<PIPE_MTE3>(1);  // warning bad-argument
        DataCopy(y, a, 8); Mutex::Unlock<PIPE_MTE3>(1); @Mutex::Unlock<PIPE_V>(1);|@"""),
    "lock of a mutex that is never unlocked": kernels.twins("""
        Mutex::Lock<PIPE_V>(1); @|Mutex::Unlock<PIPE_V>(1);@
        Mutex::Lock<PIPE_MTE2>(1);  // error wait-without-set
        Mutex::Unlock<PIPE_MTE2>(1);"""),
    "two locks by one pipe": kernels.twins("""
        Mutex::Lock<PIPE_V>(1); @|Mutex::Unlock<PIPE_V>(1);@
        Mutex::Lock<PIPE_V>(1);  // error wait-without-set
        Mutex::Unlock<PIPE_V>(1);"""),
    "unlock by another pipe": kernels.twins(
        "Mutex::Lock<PIPE_V>(1); Mutex::Unlock<@PIPE_MTE2|PIPE_V@>(1);  // error bad-argument"
    ),
    "left locked": kernels.twins("Mutex::Lock<PIPE_V>(1); @|Mutex::Unlock<PIPE_V>(1);@  // error flag-leak"),
    "no such mutex": kernels.twins("Mutex::Lock<PIPE_V>(@32|27@); Mutex::Unlock<PIPE_V>(27);  // error event-id-range"),
    "a mutex does not order its own pipe": kernels.twins("""
        Mutex::Lock<PIPE_MTE2>(0); DataCopy(a, x, 8); Mutex::Unlock<PIPE_MTE2>(0); @|PipeBarrier<PIPE_MTE2>();@
        Mutex::Lock<PIPE_MTE2>(0); DataCopy(a, x[8], 8); Mutex::Unlock<PIPE_MTE2>(0);  // error pipe-race"""),
    "one vector core of two sets": kernels.twins(
        """
        if ASCEND_IS_AIV { if (@GetSubBlockIdx() == 0|true@) CrossCoreSetFlag<2, PIPE_V>(0); }
        if ASCEND_IS_AIC { CrossCoreWaitFlag<2>(0); }  // error deadlock""",
        **MIXED,
    ),
    "a vector core adds 16": kernels.twins(
        """
        if ASCEND_IS_AIC { CrossCoreSetFlag<4, PIPE_FIX>(0); CrossCoreSetFlag<4, PIPE_FIX>(16); }
        if ASCEND_IS_AIV { CrossCoreWaitFlag<4>(@16 * GetSubBlockIdx()|0@); }  // error event-id-range""",
        **MIXED,
    ),
    "a flag on every pipe": kernels.twins(
        "CrossCoreSetFlag<0, @PIPE_ALL|PIPE_MTE2@>(0); CrossCoreWaitFlag(0);  // error bad-argument", **MIXED
    ),
    "every core clears the sum": kernels.twins(
        """
        DataCopy(a, x, 8);
        InitOutput(y, 8); WAIT(); @|SyncAll();@ SetAtomicAdd<T>(); DataCopy(y, a, 8);  // error core-race
        DisableDmaAtomic();""",
        kind="__mix__(0, 1)",
        blocks=2,
    ),
    "SyncAll without a cube": kernels.twins("SyncAll<@false|true@>();  // error deadlock", kind="__mix__(0, 1)"),
    "workspace not zeroed": kernels.twins(SOFT + "  // error bad-argument", blocks=2),
}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_and_its_twin(name):
    for kernel in FAULTS[name]:
        kernel()
