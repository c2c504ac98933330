"""Each kind of operation leads to just the inputs that its definition says."""

import numpy as np
import pytest
from why_support import one_of, tell

IN, OUT = "DataCopy(a, x, 1024); WAIT();\n", "\nWAIT(); DataCopy(y, b, 256);"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


CALLS = [
    ("Add(b, a, a[256], 256);", 17, [17, 273]),
    ("Mul(b, a[8], a[8], 256);", 3, [11]),
    ("Add(b, a, a[512], 64, 4, {1, 2, 1, 8, 16, 8});", 75, [147, 587]),
    ("Duplicate(b, 0.0f, 64); WAIT(); Add(b, a, b, 64, 3, {1, 1, 1, 0, 8, 0});", 5, [5, 69, 133]),
    ("Brcb(b, a, 4, {1, 8});", 100, [12]),
    ("DataCopy(b, x, DataCopyParams(4, 1, 2, 0));", 19, [51]),
    ("DataCopyPad(b, x, DataCopyExtParams(4, 20, 8, 0, 0), {true, 2, 1, 0.0f});", 11, [8]),
    ("DataCopyPad(b, x, DataCopyExtParams(4, 20, 8, 0, 0), {true, 2, 1, 0.0f});", 9, []),
    ("DataCopy(b.ReinterpretCast<uint8_t>(), a.ReinterpretCast<uint8_t>()[32], 1024);", 7, [15]),
    ("PairReduceSum(b, a, 2, 64, 1, 1, 8);", 33, [66, 67]),
    (
        "auto h = c.ReinterpretCast<half>(); Cast(h, a, RoundMode::CAST_NONE, 256);"
        "Cast(b, h[16], RoundMode::CAST_NONE, 128);",
        5,
        [21],
    ),
    ("Tanh(b, a, 256); Sub(b, a[256], b, 256); Sign(c, a, 256);", 9, [9, 265]),
]


@pytest.mark.parametrize("case", range(len(CALLS)))
def test_a_call_on_tensors(case):
    _, index, sources = CALLS[case]
    told = tell(IN + one_of(row[0] for row in CALLS) + OUT, f"out[{index}]", n=case)
    told.comes_from(*sources)
    assert told.operations[0] == "DataCopy"


def test_each_step_has_its_value():
    told = tell(IN + "Muls(c, a, 0.5f, 256);\nAdds(b, c, 3.0f, 256);" + OUT, "out[17]")
    x = float(told.x[17])
    steps = [(step["operation"], step["element"], step["value"]) for step in told.steps]
    assert steps == [
        ("DataCopy", "out[17]", x / 2 + 3),
        ("Adds", "b[17]", x / 2 + 3),
        ("Muls", "c[17]", x / 2),
        ("DataCopy", "a[17]", x),
    ]
    assert told.at("Muls") == [told.steps[2]] and told.steps[0]["file"] == "k.asc"


@pytest.mark.parametrize("index", [2, 40, 41])
def test_a_select_names_its_own_bit_of_the_mask_and_the_side_that_it_chose(index):
    body = """auto bits = c.ReinterpretCast<uint8_t>(); Compares(bits, a, 500.0f, CMPMODE::GT, 256);
    Select(b, bits, a[256], a[512], SELMODE::VSEL_TENSOR_TENSOR_MODE, 256);"""
    told = tell(IN + body + OUT, f"out[{index}]")
    told.comes_from(index, index + (256 if told.x[index] > 500 else 512))


def test_a_select_by_the_comparison_register():
    body = """Compare(a, a[64], CMPMODE::GT, 64, {1, 1, 1, 8, 8, 8});
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(b, a[256], a[512], 1, {1, 1, 1, 8, 8, 8});
    Compare(a, a[64], CMPMODE::LT, 64, {1, 1, 1, 8, 8, 8});"""
    told = tell(IN + "SetVectorMask<float>(64);" + body + "WAIT(); DataCopy(y, b, 64);", "out[9]")
    told.comes_from(9, 73, 9 + (256 if told.x[9] > told.x[73] else 512))


@pytest.mark.parametrize(
    "call, source", [("Gather(b, a, at, 0, 256)", 255 - 6), ("Scatter(b, a, at, 0, 256)", 255 - 6)]
)
def test_a_gather_and_a_scatter_lead_to_the_element_and_to_its_own_index(call, source):
    body = f"""auto at = c.ReinterpretCast<uint32_t>();
    for (uint32_t i = 0; i < 256; ++i) at.SetValue(i, (255 - i) * 4);
    WAIT(); {call};"""
    told = tell(IN + body + OUT, "out[6]")
    told.comes_from(source)
    lane = 6 if "Gather" in call else source
    assert [step["element"] for step in told.steps if step["operation"] == "SetValue"] == [f"at[{lane}]"]


def test_a_sum_is_short_and_follows_each_line_that_fed_it():
    body = "Duplicate(a[96], 7.0f, 4); // padding\nReduceSum(b, a, c, 100); WAIT(); y.SetValue(0, b.GetValue(0));"
    told = tell(IN + body, "out[0]")
    (total,) = told.at("ReduceSum")[-1:]
    assert total["value"] == told.x[:96].sum() + 28
    assert {each["among"] for each in total["sources"]} == {"100 elements, a[0] to a[99]"}
    assert told.at("padding") and len(told.steps) < 8


def test_a_maximum_leads_to_the_largest():
    told = tell(IN + "ReduceMax(b, a, c, 700);" + "WAIT(); DataCopy(y, b, 8);", "out[0]")
    told.comes_from(told.x[:700].argmax())


def test_a_nan_is_what_a_spoilt_sum_leads_to():
    x = np.ones(1024)
    x[333] = np.nan
    told = tell(IN + "ReduceSum(b, a, c, 1024); WAIT(); DataCopy(y, b, 8);", "out[0]", x=x)
    assert told.inputs == {"in[333]": "nan"}


def test_a_sum_that_scalar_code_takes_from_a_special_register():
    body = "ReduceSum(b, a, c, 3); WAIT(); out[0] = GetReduceRepeatSumSpr<float>();"
    tell(IN + body, "out[0]", flags="--arch dav-2201").comes_from(0, 1, 2)


def test_scalar_code():
    functions = "struct P { float v[2]; };\n__aicore__ inline float Half(float v) {\n return v / 2; }"
    body = """P p;
    p.v[1] = x.GetValue(3);
    P q = p;
    float unused = in[9];
    float scale = Half(q.v[1]) + (n > 1 ? in[4] : in[5]);
    Muls(b, a, scale, 256);"""
    told = tell(IN + body + OUT, "out[17]", functions)
    told.comes_from(17, 3, 4)
    assert told.at("return v / 2")[0]["value"] == told.x[3] / 2
    assert told.at("float scale")[0]["value"] == told.x[3] / 2 + told.x[4]


def test_a_long_loop_is_folded_and_leads_to_its_start():
    told = tell("float sum = 1; // start\nfor (int i = 0; i < 500; ++i)\nsum += in[i];\nout[0] = sum;", "out[0]")
    assert len(told.at("sum +=")) == 2 and told.at("start")[0]["value"] == 1
    assert [each["skipped"] for each in told.citations if each["skipped"]] == [498]


def test_an_index_that_the_kernel_computed_is_followed():
    body = "Adds(b, a, 1, 64); // index\nWAIT(); int at = b.GetValue(2) % 1024;\n out[0] = in[at];"
    told = tell(IN + body, "out[0]", T="int32_t")
    told.comes_from(2, (told.x[2] + 1) % 1024)
    assert told.at("// index")


def test_atomic_copies_from_several_cores():
    body = """if (GetBlockIdx() == 0) { Duplicate(b, 0.0f, 64); WAIT(); DataCopy(y, b, 64); WAIT(); }
    SyncAll(); DataCopy(a, x[GetBlockIdx() * 64], 64); WAIT();
    SetAtomicAdd<float>(); DataCopy(y, a, 64); DisableDmaAtomic();"""
    told = tell(body, "out[5]", flags="--blocks 2")
    told.comes_from(5, 69)


def test_scalar_atomics():
    body = "if (GetBlockIdx() == 0) WriteGmByPassDCache(out, 0);\nSyncAll(); AtomicAdd(out, in[GetBlockIdx()]);"
    told = tell(body, "out[0]", T="int32_t", flags="--blocks 2")
    told.comes_from(0, 1)


def test_a_workspace_between_cores():
    body = """int me = GetBlockIdx();
    DataCopy(a, x[me * 64], 64); WAIT(); DataCopy(w[me * 64], a, 64); WAIT(); SyncAll();
    DataCopy(b, w[(1 - me) * 64], 64); WAIT(); DataCopy(y[me * 64], b, 64);"""
    told = tell(body, "out[3]", flags="--blocks 2")
    told.comes_from(67)
    assert [step["context"] for step in told.steps] == ["block 0", "block 0", "block 1", "block 1"]


def test_a_matrix_product_leads_to_a_row_and_a_column():
    body = """LocalTensor<T> a1(TPosition::A1, 0, 256), b1(TPosition::B1, 1024, 256);
    LocalTensor<T> a2(TPosition::A2, 0, 256), b2(TPosition::B2, 0, 256);
    LocalTensor<float> sum(TPosition::CO1, 0, 256);
    DataCopy(a1, x, 256); DataCopy(b1, x[256], 256); WAIT();
    LoadData(a2, a1, LoadData2DParamsV2{0, 0, 1, 1, 1, 1, false, 0});
    LoadData(b2, b1, LoadData2DParamsV2{0, 0, 1, 1, 1, 1, false, 0}); WAIT();
    MmadParams p; p.m = p.n = p.k = 16; p.cmatrixInitVal = true;
    Mmad(sum, a2, b2, p); WAIT();
    FixpipeParamsV220 f(16, 16, 16, 16, false); f.quantPre = QuantMode_t::F322F16;
    Fixpipe(y, sum, f);"""
    x = np.arange(1024) % 7 + 1
    told = tell(body, f"out[{3 * 16 + 5}]", T="half", kind="__cube__", x=x)
    (product,) = told.at("Mmad(sum")
    assert product["value"] == x[48:64] @ x[256 + 80 : 256 + 96]
    among = [each["among"] for each in product["sources"]]
    assert among == ["16 elements, a2[48] to a2[63]", "16 elements, b2[80] to b2[95]"]


def test_matmul_leads_through_its_tile_to_a_row_and_a_column():
    functions = """#define ASCENDC_CUBE_ONLY
    #include "lib/matmul_intf.h"
    using Type = MatmulType<TPosition::GM, CubeFormat::ND, float>;"""
    body = """TPipe pipe; Matmul<Type, Type, Type> product; TCubeTiling t{};
    t.usedCoreNum = 1; t.M = t.singleCoreM = 32; t.N = t.Ka = t.Kb = t.singleCoreN = t.singleCoreK = 16;
    t.baseM = t.baseN = t.baseK = 16; t.depthA1 = t.depthB1 = t.stepM = t.stepN = t.stepKa = t.stepKb = 1;
    t.dbL0A = t.dbL0B = t.dbL0C = 1;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &t);
    product.SetTensorA(x); product.SetTensorB(x[512]); product.IterateAll(y); product.End();"""
    told = tell(body, f"out[{3 * 16 + 5}]", functions, kind="__cube__", x=np.arange(1024) % 7 + 1)
    assert told.steps, told.output["findings"]
    assert told.steps[0]["value"] == told.x[48:64] @ told.x[517:768:16]
    among = [each["among"] for each in told.steps[0]["sources"]]
    assert among == ["16 elements, in[48] to in[63]", "16 elements, in[517] to in[757]"]


VF = """__simd_vf__ inline void F(__ubuf__ float* to, __ubuf__ float* from, float s) {{
    Reg::RegTensor<float> u, v, r; Reg::MaskReg all = Reg::CreateMask<float>(), m;
    Reg::LoadAlign(u, from); Reg::LoadAlign(v, from + 64);
    {}
    Reg::StoreAlign(to, r, all); }}"""


INSTRUCTIONS = [
    ("Reg::Mul(r, u, v, all); Reg::Muls(r, r, s, all);", 7, [7, 71, 1000]),
    ("Reg::Interleave(r, u, u, v);", 7, [67]),
    ("Reg::Duplicate(r, v, all);", 7, [64]),
    ("Reg::LoadAlign<float, Reg::LoadDist::DIST_DINTLV_B32>(u, r, from + 128);", 7, [143]),
    ("Reg::UnalignReg h; Reg::LoadUnAlignPre(h, from + 3); Reg::LoadUnAlign(r, h, from + 3);", 62, [65]),
    (
        "Reg::RegTensor<int32_t> i; Reg::Arange(i, 200);Reg::Gather(r, from, (Reg::RegTensor<uint32_t>&)i, all);",
        7,
        [207],
    ),
    (
        "Reg::Compares<float, CMPMODE::LT>(m, u, 0.0f, all);Reg::LoadAlign(r, from + 128); Reg::Select(r, r, v, m);",
        7,
        [7, 71],
    ),
    ("Reg::Duplicate(r, from[300] * 2);", 7, [300]),
    (
        "Reg::StoreAlign(to + 64, v, all); Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();"
        "Reg::LoadAlign(r, to + 64);",
        7,
        [71],
    ),
]


@pytest.mark.parametrize("case", range(len(INSTRUCTIONS)))
def test_a_vector_function(case):
    _, index, sources = INSTRUCTIONS[case]
    functions = "\n".join(VF.format(row[0]).replace(" F(", f" F{number}(") for number, row in enumerate(INSTRUCTIONS))
    calls = one_of(f"asc_vf_call<F{number}>(pb, pa, in[1000]);" for number in range(len(INSTRUCTIONS)))
    told = tell(IN + calls + "WAIT(); DataCopy(y, b, 64);", f"out[{index}]", functions, n=case)
    told.comes_from(*sources)


def test_two_lines_that_compute_the_same_are_told_apart():
    code = "Reg::RegTensor<float> t;\nReg::Add(t, u, v, all); // first\nReg::Add(r, u, v, all); // second\n"
    told = tell(IN + "asc_vf_call<F>(pb, pa, 0.0f); WAIT(); DataCopy(y, b, 64);", "out[1]", VF.format(code))
    assert told.at("second") and not told.at("first")


X = np.arange(1024) % 50 + 1
THREADS = """#include "simt_api/asc_simt.h"
__simt_vf__ inline void F(__gm__ float* to, __gm__ float* from, __ubuf__ float* shared, float s, uint32_t n) {{
    uint32_t i = threadIdx.x;
    {} }}"""


IN_THREADS = [
    ("float v = from[i * 2];\nto[i] = v * s;", 7, [14, 1000]),
    ("shared[i] = from[i]; asc_syncthreads();\nto[i] = shared[63 - i];", 7, [56]),
    ("float v = from[i];\nto[i] = asc_shfl_xor(v, 3);", 40, [43]),
    ("if (i == 0) to[0] = 0;\nasc_syncthreads();\nif (i % 32 == 5) asc_atomic_add(to, from[i]);", 0, [5, 37]),
    ("float v = from[i];\nto[i] = asc_reduce_max(v);", 40, [49]),
]


@pytest.mark.parametrize("case", range(len(IN_THREADS)))
def test_threads(case):
    _, index, sources = IN_THREADS[case]
    functions = THREADS.format(one_of(row[0] for row in IN_THREADS))
    told = tell("asc_vf_call<F>(dim3(64), out, in, pa, in[1000], n);", f"out[{index}]", functions, n=case, x=X)
    told.comes_from(*sources)
    assert told.steps[0]["context"].startswith("block 0, thread ")
    assert all(step["value"] is not None for step in told.steps)
