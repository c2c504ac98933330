"""Unit tests that launch with ICPU_RUN_KF, compiled natively."""

import json
from pathlib import Path

import pytest
from run_support import call

FOLDER = Path("tests/ut/op_kernel")
HEAD = """#include <gtest/gtest.h>
#ifdef __CCE_KT_TEST__
#include "tikicpulib.h"
#include "data_utils.h"
#endif
"""
FIXTURE = """
class Leaky : public testing::Test {
protected:
    static void SetUpTestCase() { system("cp -r ../../../../math/leaky/tests/ut/op_kernel/data ./copied"); }
    void SetUp() override { *plan = {8, 1024, 0.5f}; }
    void Launch() { ICPU_RUN_KF(leaky, 1, (uint8_t*)x, (uint8_t*)y, nullptr, (uint8_t*)plan); }
    DTYPE_X* x = (DTYPE_X*)AscendC::GmAlloc(8 * sizeof(DTYPE_X));
    DTYPE_X* y = (DTYPE_X*)AscendC::GmAlloc(8 * sizeof(DTYPE_X));
    LeakyTilingData* plan = (LeakyTilingData*)AscendC::GmAlloc(sizeof(LeakyTilingData));
};
"""
TESTS = r"""
TEST_F(Leaky, right) { x[7] = -3; Launch(); EXPECT_EQ(y[7], -1.5f); }
TEST_F(Leaky, wrong) { x[7] = -3; Launch(); ASSERT_EQ(y[7], -3) << "at " << 7; abort(); }
TEST_F(Leaky, overrun) { plan->total = 9; Launch(); }
TEST_F(Leaky, scripts)
{
    size_t size = 0;
    system("cd copied && python3 make.py");
    ASSERT_TRUE(ReadFile("copied/x.bin", size, x, 32));
    Launch();
    EXPECT_EQ(y[0], -2);
    EXPECT_TRUE(WriteFile(std::string(__FILE__) + ".bin", y, size));
}
TEST_F(Leaky, prints_failure) { Launch(); system("echo 'compare FAILED'"); }
TEST_F(Leaky, lacks_package) { Launch(); EXPECT_EQ(system("python3 -c 'import no_such_package'"), 0); }
TEST_F(Leaky, DISABLED_later) { abort(); }
TEST(Plain, no_launch) { EXPECT_NE(1, 2); }
// TEST_F(Leaky, commented) { abort(); }
#if 0
TEST_F(Leaky, left_out) { abort(); }
#endif
"""


def run(text, **others):
    (FOLDER / "data").mkdir(parents=True)
    (FOLDER / "data/make.py").write_text("import numpy\nnumpy.arange(-4, 4, dtype='float32').tofile('x.bin')\n")
    for name, contents in {"test_leaky.cpp": HEAD + text, **others}.items():
        (FOLDER / name).write_text(contents)
    before = sorted(Path().rglob("*"))
    result = call("run . --format json")
    assert sorted(Path().rglob("*")) == before
    report = json.loads(result.stdout)
    return {each["test"].partition(".")[2]: each["status"] for each in report["launches"]}, report["findings"]


def test_each_test_gets_its_own_verdict(leaky):
    statuses, findings = run('#include "../../../op_kernel/leaky.cpp"\n' + FIXTURE + TESTS)
    assert statuses == {"right": 0, "wrong": 1, "overrun": 1, "scripts": 0, "prints_failure": 1, "lacks_package": 3}
    assert findings[0]["message"] == "the test failed: expected y[7] == -3, but they are -1.5 and -3: at 7"
    assert [finding["rule"] for finding in findings] == ["host-failed", "out-of-bounds", "host-failed", "unsupported"]
    assert "`no_such_package`" in findings[-1]["message"]


def test_a_declared_kernel_is_built_as_cmake_says(leaky):
    declared = 'extern "C" __global__ __aicore__ void leaky(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR);\n'
    parameterised = """
        struct Sizes : Leaky, testing::WithParamInterface<int> {};
        TEST_P(Sizes, half) { x[7] = half(-1.0f * GetParam()); Launch(); EXPECT_EQ((float)y[7], GetParam() / -2.0f); }
        INSTANTIATE_TEST_SUITE_P(All, Sizes, testing::Values(2, 6));
    """
    others = {
        "CMakeLists.txt": 'AddOpTestCase(leaky "ascend910b" "-DDTYPE_X=half" "")',
        "leaky_tiling.h": '#include "../../../op_kernel/leaky_tiling_data.h"\n#define __aicore__\n'
        "#define GET_TILING_DATA(name, from) LeakyTilingData name; memcpy(&name, from, sizeof name)\n",
    }
    assert run(declared + FIXTURE + parameterised, **others) == ({"half": 0}, [])


def test_what_cannot_be_built_is_no_verdict(leaky):
    statuses, findings = run('#include "vendor_only_helper.h"\nTEST(A, b) {}\n')
    assert statuses == {"b": 3} and "vendor_only_helper.h" in findings[0]["message"]


def test_a_test_may_ask_the_host_code_for_its_tiling(leaky):
    text = """
        #include "tiling_case_executor.h"
        #include "../../../op_kernel/leaky.cpp"
        void Check(float slope)
        {
            gert::TilingContextPara::TensorDescription tensor({{2, 1000}, {2, 1000}}, ge::DT_FLOAT, ge::FORMAT_ND);
            auto value = Ops::Math::AnyValue::CreateFrom<float>(slope);
            TilingInfo info;
            ASSERT_TRUE(ExecuteTiling({"Leaky", {tensor}, {tensor}, {{"slope", value}}}, info));
            auto* x = (uint8_t*)AscendC::GmAlloc(8000);
            auto* plan = (uint8_t*)AscendC::GmAlloc(info.tilingDataSize);
            memcpy(plan, info.tilingData.get(), info.tilingDataSize);
            ((float*)x)[1999] = -1;
            ICPU_RUN_KF(leaky, info.blockNum, x, x, nullptr, plan);
            EXPECT_EQ(((float*)x)[1999], -slope);
        }
        TEST(Tiled, taken) { Check(3); }
        TEST(Tiled, refused) { Check(-3); }
    """
    assert run(text) == ({"taken": 0, "refused": 2}, [])


@pytest.mark.parametrize("is_reached", [True, False])
def test_a_kernel_that_does_not_compile_under_the_tests_macros_is_no_verdict(leaky, is_reached):
    source = '#include "../../../op_kernel/leaky.cpp"\n' + FIXTURE + "TEST_F(Leaky, one) { Launch(); }\n"
    kernel = Path("op_kernel/leaky.cpp")
    text, typo = kernel.read_text(), "int total = 1; total = totla;"
    if is_reached:
        kernel.write_text(text.replace("GET_TILING_DATA", f"{typo} GET_TILING_DATA"))
    else:
        kernel.write_text(f"{text}__aicore__ inline void Unused() {{ {typo} }}\n")
    statuses, findings = run(source)
    assert statuses == {"one": 3}
    assert "this unit test cannot be built" in findings[0]["message"]
