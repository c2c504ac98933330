"""What an operator's build would supply is found from the repository alone."""

import tomllib

import numpy as np
import pytest
from click.testing import CliRunner

import ascinterp
from ascinterp.cli import main

DEFINITION = """
static const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_INT16};  // not ge::DT_BOOL
class Scale : public OpDef {
    explicit Scale(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(types);
        this->Output("y").DataType({ge::DT_FLOAT, ge::DT_INT16});
        this->AICore().AddConfig("%s");
    }
};
OP_ADD(Scale);
"""
HOST_STRUCTS = """
constexpr uint32_t HALF = 2; const int64_t RANK = HALF * 2;
BEGIN_TILING_DATA_DEF(Inner) TILING_DATA_FIELD_DEF(uint8_t, bias); END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)
BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF_ARR(uint8_t, optiling::RANK + 1, factors);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTiling)
REGISTER_TILING_DATA_CLASS(Scale_2, Inner)
"""
KEYED = """
#include "../common/arch35/twice.h"
#include "op_kernel/math_util.h"
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    auto* from = (__gm__ DTYPE_X*)x; auto* to = (__gm__ DTYPE_Y*)y;
#if TILING_KEY_VAR == 1
    if (TILING_KEY_IS(1)) to[0] = Twice(from[0]) * data.factors[4] + data.inner.bias;
#elif TILING_KEY_VAR == 2
    to[0] = Ops::Base::CeilDiv<int>(data.bias, 2) + ORIG_DTYPE_X + __NPU_ARCH__;
#endif
}
"""
TEMPLATED = """
#define WIDE 20
ASCENDC_TPL_ARGS_DECL(Scale, ASCENDC_TPL_UINT_DECL(mode, 2, ASCENDC_TPL_UI_LIST, 10, WIDE, 30),
    ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT16), ASCENDC_TPL_BOOL_DECL(leaks, 0, 1), );
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, 10, WIDE),
        ASCENDC_TPL_DATATYPE_SEL(T, C_DT_INT16), ASCENDC_TPL_BOOL_SEL(leaks, %s)), );
template <int mode, typename T, bool leaks>
__global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
    *(__gm__ T*)y = mode;
    if constexpr (leaks) AscendC::SetFlag<AscendC::HardEvent::V_MTE2>(0);
}
"""


def operator(root, kernel, chip="ascend950"):
    files = {
        "CMakeLists.txt": "",
        "math/scale/op_host/scale_def.cpp": DEFINITION % chip,
        "math/scale/op_host/scale_tiling.h": HOST_STRUCTS,
        "math/scale/op_kernel/scale.cpp": kernel,
        "math/scale/tests/ut/op_kernel/stub.cpp": "__aicore__ void broken() { return 1; }",
        "other/common/op_kernel/arch35/twice.h": "template <class T> __aicore__ T Twice(T x) { return 2 * x; }",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root / "math/scale/op_kernel/scale.cpp"


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
def test_generated_structs_types_and_installed_includes(tmp_path, dtype):
    y, tiling = np.zeros(1, dtype), bytes([0, 0, 0, 0, 5, 0, 0, 0, 7]).ljust(16, b"\0")
    ascinterp.load(operator(tmp_path, KEYED)).launch("scale", np.full(1, 3, dtype), y, None, tiling, tiling_key=1)
    assert y[0] == 2 * 3 * 5 + 7


@pytest.mark.parametrize(("chip", "arch"), [("ascend950", 3510), ("ascend910b", 2201)])
def test_a_key_has_its_own_struct_and_the_chip_is_the_declared_one(tmp_path, chip, arch):
    program, y = ascinterp.load(operator(tmp_path, KEYED, chip)), np.zeros(1, np.int16)
    program.launch("scale", y, y, None, bytes([9] * 8), tiling_key=2)
    assert y[0] == 5 + 6 + arch
    with pytest.raises(ascinterp.UsageError, match=r"tiling key \(1, 2\)"):
        program.launch("scale", y, y, None, bytes(8))


def test_an_include_may_follow_a_byte_order_mark(tmp_path):
    kernel = operator(tmp_path, "")
    kernel.write_text(KEYED.lstrip(), encoding="utf-8-sig", newline="\r\n")
    y = np.zeros(1, np.int16)
    ascinterp.load(kernel).launch("scale", y + 3, y, None, bytes([0, 0, 0, 0, 1]).ljust(16, b"\0"), tiling_key=1)
    assert y[0] == 6


def test_a_tiling_key_chooses_template_arguments(tmp_path):
    y = np.zeros(2, np.int16)
    ascinterp.load(operator(tmp_path, TEMPLATED % "0")).launch("scale", y, y, None, None, tiling_key=1 | 6 << 2)
    assert y.tolist() == [20, 0]


@pytest.mark.parametrize(("selected", "rules"), [("0", []), ("0, 1", ["flag-leak"])])
def test_lint_instantiates_what_is_selected(tmp_path, selected, rules):
    operator(tmp_path, TEMPLATED % selected)
    assert [finding.rule for finding in ascinterp.lint([tmp_path / "math"])] == rules


def test_lint_compiles_each_key(tmp_path):
    operator(tmp_path, KEYED.replace("to[0] = Ops", "AscendC::WaitFlag<AscendC::HardEvent::V_S>(0); to[0] = Ops"))
    assert [finding.rule for finding in ascinterp.lint([tmp_path / "math"])] == ["wait-without-set"]


def test_every_instance_is_linted_under_some_element_type(tmp_path):
    waits = "".join(
        f"if (mode == {n}) AscendC::WaitFlag<AscendC::HardEvent::V_S>(sizeof(DTYPE_X));\n" for n in range(9)
    )
    keys = "ASCENDC_TPL_ARGS_DECL(Scale, ASCENDC_TPL_UINT_DECL(mode, 4, ASCENDC_TPL_UI_RANGE, 1, 0, 8));\n"
    head = "template <int mode> __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR, GM_ADDR, GM_ADDR)"
    operator(tmp_path, f"{keys}{head} {{\n{waits}}}")
    assert [finding.line for finding in ascinterp.lint([tmp_path / "math"])] == list(range(3, 12))


@pytest.mark.parametrize(("guard", "bias"), [("#ifdef ANOTHER_OPERATOR", 7), ("#define OWN\n#if defined(OWN)", 1)])
def test_a_kernel_s_own_struct_counts_only_where_it_is_compiled(tmp_path, guard, bias):
    own = "struct ScaleTiling { uint8_t factors[5]; struct { uint8_t bias; } inner; };"
    y, tiling = np.zeros(1, np.int16), bytes([0, 0, 0, 0, 0, 1, 0, 0, 7]).ljust(16, b"\0")
    kernel = operator(tmp_path, f"{guard}\n#if 0\n#else\n#endif\n{own}\n#endif\n{KEYED}")
    ascinterp.load(kernel).launch("scale", y, y, None, tiling, tiling_key=1)
    assert y[0] == bias


def test_a_tiling_may_hold_the_library_s_structs(tmp_path):
    kernel = operator(tmp_path, KEYED.replace("data.inner.bias", "data.inner.bias + data.cube.baseN"))
    inner = "TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);"
    host = HOST_STRUCTS.replace(inner, f"TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube); {inner}")
    (tmp_path / "math/scale/op_host/scale_tiling.h").write_text(host)
    y, tiling = np.zeros(1, np.int16), np.arange(54, dtype=np.int32)  # the cube's 50 words start at the third
    ascinterp.load(kernel).launch("scale", y, y, None, tiling, tiling_key=1)
    assert y[0] == 52 + 11


@pytest.mark.parametrize("twin", ["scale_apt.cpp", "arch35/scale.cpp"])
@pytest.mark.parametrize(("arch", "number"), [(None, 3510), ("dav-2201", 2201 + 1)])
def test_an_entry_point_with_a_newer_twin_is_the_older_chip_s(tmp_path, twin, arch, number):
    text = "__global__ __aicore__ void scale(GM_ADDR x, __gm__ short* y, GM_ADDR, GM_ADDR) { *y = __NPU_ARCH__ + %d; }"
    folder = operator(tmp_path, text % 1).parent
    (folder / "arch35").mkdir()
    (folder / twin).write_text(text % 0)
    y = np.zeros(1, np.int16)
    ascinterp.load(folder, arch=arch).launch("scale", y, y, None, None)
    assert y[0] == number


@pytest.mark.parametrize(("flags", "fields"), [([], ["factors", "inner"]), (["--tiling-key", "2"], ["bias"])])
def test_the_starter_has_the_fields_of_the_key_that_is_asked_for(tmp_path, flags, fields):
    starter = CliRunner().invoke(main, ["run", str(operator(tmp_path, KEYED)), *flags]).stdout
    assert list(tomllib.loads(starter)["args"]["tiling"]) == ["struct", *fields]
