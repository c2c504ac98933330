"""Faults in scalar code, and pointers between local objects, UB and GM."""

import numpy as np
import pytest

import ascinterp

FAULTS = {
    "index": ("int a[4] = {}; out[0] = a[n];", "out-of-bounds"),
    "negative_index": ("int a[4] = {}; int* p = a; out[0] = p[3 - n];", "out-of-bounds"),
    "past_the_end": ("int a[4] = {}; int* p = a + n; *p = 1;", "out-of-bounds"),
    "gm": ("out[n] = 1;", "out-of-bounds"),
    "null": ("int* p = nullptr; out[0] = *p;", "out-of-bounds"),
    "division": ("out[0] = 1 / (n - 4);", "bad-argument"),
    "branch": ("int x; if (n > 9) x = 1; if (x + 1 > 0) out[0] = 1;", "uninitialized"),
    "stored": ("struct { float a, b; } s; s.a = 1; out[0] = s.b * 2;", "uninitialized"),
    "wild": ("int* p; if (n > 9) p = out; *p = 1;", "uninitialized"),
    "ub_unwritten": ("__ubuf__ int a[8]; out[0] = a[n];", "uninitialized"),
    "ub_budget": ("__ubuf__ float a[40000], b[40000]; a[0] = b[0] = 0;", "ub-overflow"),
}
CORRECT = {
    "unused_garbage": ("int x; int y = x + 1; struct { int a, b; } s, t; s.a = 5; t = s; out[0] = t.a;", 5),
    "ub_as_number": ("__ubuf__ int a[8]; a[2] = 6; out[0] = *(__ubuf__ int*)((uint64_t)a + 8);", 6),
    "ub_by_offset": ("*(__ubuf__ int*)64 = 7; out[0] = ((__ubuf__ int*)32)[8];", 7),
    "struct_in_gm": ("struct P { short a, b; }; P p{1, 2}; *(P*)out = p; P q = *(P*)out; out[0] += q.b;", 0x20003),
    "pointer_in_gm": ("((__gm__ int**)out)[1] = out; **((__gm__ int**)out + 1) = 8;", 8),
}
NAMES = [*FAULTS, *CORRECT]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("scalar") / "k.asc"
    bodies = (FAULTS | CORRECT).items()
    path.write_text(
        "".join(f"__global__ __vector__ void k_{k}(__gm__ int* out, int n) {{ {v[0]} }}\n" for k, v in bodies)
    )
    return ascinterp.load(path)


@pytest.mark.parametrize("name", FAULTS)
def test_fault(program, name):
    found = program.launch(f"k_{name}", np.zeros(4, np.int32), 4, check=False).findings
    assert [(finding.rule, finding.line) for finding in found] == [(FAULTS[name][1], NAMES.index(name) + 1)]


@pytest.mark.parametrize("name", CORRECT)
def test_correct(program, name):
    out = np.zeros(4, np.int32)
    assert not program.launch(f"k_{name}", out, 4).findings
    assert out[0] == CORRECT[name][1]


def test_each_core_has_its_own_statics(tmp_path):
    body = "static const int block = AscendC::GetBlockIdx(); static int calls; out[block * 16] = block + ++calls;"
    (tmp_path / "k.asc").write_text(f"__global__ __vector__ void k(__gm__ int* out) {{ {body} }}")
    out = np.zeros(48, np.int32)
    ascinterp.load(tmp_path / "k.asc").launch("k", out, blocks=3)
    assert out[::16].tolist() == [1, 2, 3]
