"""A write past the size of a view is reported only if some tensor then misses its data."""

import numpy as np
import pytest
from snippets import Snippets

S = Snippets()
MARK = "// warning out-of-bounds\n"
ARENA = "TPipe pipe; TBuf<TPosition::VECCALC> arena; pipe.InitBuffer(arena, 1024);"
PAIR = ARENA + "auto p = arena.GetWithOffset<T>(16, 0), q = arena.GetWithOffset<T>(16, 64);\n"
QUEUE = "TPipe pipe; TQue<TPosition::VECIN, 1> in_; pipe.InitBuffer(in_, 1, 1024); auto p = in_.AllocTensor<T>();\n"
LOAD_Q, STORE_Q = "DataCopy(q, x, 16); WAIT();\n", "WAIT(); DataCopy(y, q, 16); WAIT();\n"
KERNELS = {
    "into_a_live_view": f"{PAIR} {LOAD_Q} Duplicate(p, 0.0f, 24); {MARK} {STORE_Q}",
    "over_a_whole_unread_view": f"{PAIR} {LOAD_Q} Duplicate(p, 0.0f, 32); {MARK} {STORE_Q}",
    "by_a_scalar": f"{PAIR} {LOAD_Q} p.SetValue(17, 0.0f); {MARK} {STORE_Q}",
    "excess_overwritten": f"{PAIR} DataCopy(p, x, 32); {MARK} WAIT(); {LOAD_Q} DataCopy(y, p, 32);",
    "get_with_a_count": f"{ARENA} auto p = arena.Get<T>(16), q = arena.Get<T>()[16]; {LOAD_Q}"
    f"Duplicate(p, 0.0f, 24); {MARK} {STORE_Q}",
    "set_size": f"{QUEUE} auto q = p[16]; {LOAD_Q} p.SetSize(16); Duplicate(p, 0.0f, 24); {MARK} {STORE_Q}"
    "in_.EnQue(p); p = in_.DeQue<T>(); in_.FreeTensor(p);",
    "ok_into_unused_bytes": f"{PAIR} Duplicate(q, 0.0f, 64); {STORE_Q}",
    "ok_into_a_finished_view": f"{PAIR} {LOAD_Q} {STORE_Q} Duplicate(p, 0.0f, 24); WAIT(); {LOAD_Q} {STORE_Q}",
    "ok_read_past": f"{PAIR} {LOAD_Q} DataCopy(p, x, 16); WAIT(); DataCopy(y, p, 24);",
    "ok_both_cleared": f"{PAIR} for (T n : {{1, 2, 3}}) {{ Duplicate(p, n, 32); Adds(q, q, n, 16); {STORE_Q} }}",
    "ok_both_scaled": f"{PAIR} {LOAD_Q} DataCopy(p, x, 16); WAIT(); Muls(p, p, 2.0f, 32); {STORE_Q}",
    "ok_both_loaded": f"{PAIR} for (int n : {{32, 24}}) {{ DataCopy(p, x, n); {STORE_Q} }}",
}
KERNELS = {name: S.add(body) for name, body in KERNELS.items()}


@pytest.mark.parametrize("name", KERNELS)
def test_only_the_marked_lines_are_reported(name):
    KERNELS[name](np.arange(64, dtype=np.float32))
    assert bool(KERNELS[name].findings) != name.startswith("ok_")
