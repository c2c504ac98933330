"""A fault that needs both one element type and one tiling key may be in a launch that the host never makes."""

import pytest

import ascinterp

DEFINITION = """class Widen : public OpDef {
public:
    explicit Widen(const char* name) : OpDef(name) {
        this->Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
        this->AICore().AddConfig("ascend950");
    }
};
OP_ADD(Widen);
"""
KERNEL = """using namespace AscendC;
constexpr Reg::CastTrait HOW = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING};
template <typename DTYPE_FROM> __simd_vf__ void Stretch() {
    Reg::RegTensor<DTYPE_FROM> from; Reg::RegTensor<float> to; Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::Duplicate(from, 1);
    Reg::Cast<float, DTYPE_FROM, HOW>(to, from, all);
}
__global__ __aicore__ void widen(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    LocalTensor<DTYPE_X> tile(TPosition::VECCALC, 0, 64);
    if (TILING_KEY_IS(1)) { FIRST } else if (TILING_KEY_IS(2)) { SECOND }
}
"""


@pytest.mark.parametrize(
    ("first", "second", "severity"),
    [
        ("", "asc_vf_call<Stretch<DTYPE_X>>();", "warning"),
        ("asc_vf_call<Stretch<DTYPE_X>>();", "asc_vf_call<Stretch<DTYPE_X>>();", "error"),
        ("", "asc_vf_call<Stretch<float>>();", "error"),
    ],
)
def test_a_cast_from_float_to_float(tmp_path, first, second, severity):
    for name, text in {"op_host/widen_def.cpp": DEFINITION, "op_kernel/widen.cpp": KERNEL}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text.replace("FIRST", first).replace("SECOND", second))
    assert [(each.rule, each.severity) for each in ascinterp.lint(tmp_path)] == [("bad-argument", severity)]


COPY = "Cast(wide, tile, RoundMode::CAST_NONE, 64);"
BY_A_FIELD = """using namespace AscendC;
struct Plan { uint32_t kind; bool isHalf; uint32_t rest; };
template <typename T> __aicore__ void Copy(LocalTensor<float> wide, LocalTensor<T> tile) { COPY }
__global__ __aicore__ void widen(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    GET_TILING_DATA_WITH_STRUCT(Plan, plan, tiling);
    LocalTensor<DTYPE_X> tile(TPosition::VECCALC, 0, 64);
    LocalTensor<float> wide(TPosition::VECCALC, 512, 64);
    BODY
}
""".replace("COPY", COPY)


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        (f"if (plan.kind == 1) {COPY}", "warning"),
        (f"if (!plan.isHalf) Abs(wide, wide, 64); else {COPY}", "warning"),
        ("switch (plan.kind) { case 1: Copy(wide, tile); }", "warning"),
        ("if (plan.kind == 1) Copy(wide, tile);\nelse Copy(wide, tile);", "error"),
        (f"if (plan.rest > 0) {COPY}", "error"),
        (f"if (TILING_KEY_IS(1)) {COPY}", "error"),
        (f"if (plan.kind == 1) Abs(wide, wide, 64);\n{COPY}", "error"),
        ("if (plan.kind == 1) Copy(wide, wide);", "error"),
    ],
)
def test_the_tiling_data_may_tell_the_type(tmp_path, body, severity):
    for name, text in {"op_host/widen_def.cpp": DEFINITION, "op_kernel/widen.cpp": BY_A_FIELD}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text.replace("BODY", body))
    assert [(each.rule, each.severity) for each in ascinterp.lint(tmp_path)] == [("bad-argument", severity)]


BY_A_TEMPLATE = """ASCENDC_TPL_ARGS_DECL(Widen, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16, C_DT_BF16));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_FLOAT16, C_DT_BF16)));
""" + BY_A_FIELD.replace("__global__", "template <typename T> __global__").replace("DTYPE_X", "T")


@pytest.mark.parametrize("kernel", [BY_A_FIELD, BY_A_TEMPLATE], ids=["macro", "template"])
@pytest.mark.parametrize(
    ("tiling", "body", "severity"),
    [
        ("std::set<ge::DataType> taken = {ge::DT_FLOAT16, ge::DT_BF16};  // not ge::DT_FLOAT", COPY, "warning"),
        ("std::set<ge::DataType> taken = {ge::DT_FLOAT16, ge::DT_BF16};", "Copy(wide, wide);", "error"),
        ("std::set<ge::DataType> halves = {ge::DT_FLOAT16, ge::DT_BF16}, rest = {ge::DT_FLOAT};", COPY, "error"),
        ("bool isBrain = type == ge::DT_BF16;", COPY, "error"),
    ],
)
def test_the_tiling_code_may_refuse_a_declared_type(tmp_path, kernel, tiling, body, severity):
    files = {
        "op_host/widen_def.cpp": DEFINITION.replace("ge::DT_FLOAT16", "ge::DT_FLOAT16, ge::DT_BF16"),
        "op_host/widen_tiling.cpp": tiling,
        "op_kernel/widen.cpp": kernel.replace("BODY", body),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [(each.rule, each.severity) for each in ascinterp.lint(tmp_path)] == [("bad-argument", severity)]
