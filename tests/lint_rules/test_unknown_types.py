"""A type that nothing declares costs only the statements that use it."""

import pytest
from click.testing import CliRunner

from ascinterp.cli import main
from ascinterp.lint_rules.driver import lint_paths

KERNEL = """#include "kernel_operator.h"
{include}
using namespace AscendC;
{outside}
{head} {{
public:
    __aicore__ inline void Init({parameters}) {{ pipe.InitBuffer(queue, 1, 256); }}
    __aicore__ inline void Process()
    {{
        {before}
        WaitFlag<HardEvent::V_MTE3>(0);
        {after}
    }}
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    uint32_t count;
    {members}
}};
__global__ __aicore__ void stage(GM_ADDR tiling)
{{
    {start}
    op.Init({arguments});
    op.Process();
}}
"""
PARTS = dict.fromkeys(("outside", "parameters", "before", "after", "members", "arguments"), "") | {
    "include": '#include "vendor/parts.h"',
    "head": "class Stage",
    "start": "Stage op;",
}
HCCL = {"include": '#include "lib/hccl/hccl.h"', "members": "Hccl<HCCL_SERVER_TYPE_AICPU> hccl;"}
TEMPLATE = {"head": "template <typename T, typename U> class Stage", "start": "Stage<half, Plan> op;"}
SET = "SetFlag<HardEvent::V_MTE3>(0);"
USES = {
    "library member": HCCL | {"before": "hccl.Commit(count);", "after": "hccl.Finalize();"},
    "member of a template": HCCL | TEMPLATE | {"start": "Stage<half, int> op;", "after": "count = hccl.GetRankId();"},
    "tiling struct": {"include": "", "members": "AicpuOpTiling plan;", "before": "count = plan.srcM;"},
    "in a struct": {"outside": "struct Tiling { int n; vendor::Plan plan; };", "members": "Tiling data;"},
    "array and pointer": {"members": "Plan plans[2]; const __gm__ Plan* next = nullptr;"},
    "mixed arguments": {"members": "vendor::Ring<half, 4,\nvendor::FAST>::Writer writer;", "after": "writer.Put(1);"},
    "initial value": {"members": "vendor::Mode mode = vendor::Mode::FAST; Plan plan{vendor::ROWS, 2};"},
    "through a variable": {"members": "Plan plan;", "before": "uint32_t rows = plan.rows; count = rows;"},
    "in a vector call": {"members": "Plan plan; LocalTensor<half> out;", "before": "Duplicate(out, half(0), plan.n);"},
    "element type": {"members": "GlobalTensor<Plan> plans;"},
    "alias": {"members": "using Part = vendor::Ring<half>; Part part;"},
    "base": {"head": "class Stage : public vendor::Base<half>", "after": "Finish();"},
    "local": {"before": "Plan plan; count = plan.rows;"},
    "parameter": {"parameters": "const Plan* plan", "arguments": "(const Plan*)tiling"},
    "tiling data": {"members": "Plan kept;", "parameters": "Plan& plan", "arguments": "op.kept"},
    "template argument": TEMPLATE | {"members": "U plan; LocalTensor<T> values;", "before": "count = plan.rows;"},
}
# In each, the flag may be set, so that an error would be made up.
DOUBTS = {
    "a call of unknown code": {"members": "Helper helper;", "before": "helper.Signal();"},
    "a call in a base": {"head": "class Stage : public Helper", "before": "Signal();"},
    "its size": {"members": "Plan plan;", "before": f"if (sizeof(plan) < 64) {{ {SET} }}"},
    "the size of its holder": {
        "outside": "struct Both { Plan plan; }; template <typename T> constexpr bool small = sizeof(T) < 64;",
        "before": f"if constexpr (small<Both>) {{ {SET} }}",
    },
    "an offset": {
        "outside": "struct Both { Plan plan; int n; };",
        "before": f"if (offsetof(Both, n) < 64) {{ {SET} }}",
    },
    "a test of a parameter": TEMPLATE | {"before": f"if constexpr (std::is_same_v<U, half>) {{ {SET} }}"},
    "a test of an alias": {"outside": "using Part = Plan;", "before": f"if (std::is_same_v<Part, half>) {{ {SET} }}"},
    "a test of a member": {
        "members": "Plan plan;",
        "before": f"if (std::is_same_v<decltype(plan), half>) {{ {SET} }}",
    },
    "a deduced type": {
        "outside": f"template <typename T> __aicore__ void Go(T&) {{ if (std::is_same_v<T, half>) {{ {SET} }} }}",
        "members": "Plan plan;",
        "before": "Go(plan);",
    },
    "a specialisation": {
        "outside": "template <typename T> struct Go { __aicore__ void Run() {} };\n"
        f"template <> struct Go<half> {{ __aicore__ void Run() {{ {SET} }} }};",
        "before": "Go<Plan> go; go.Run();",
    },
    "a value made from it": {"members": "Plan plan;", "before": "auto id = plan.id;\nSetFlag<HardEvent::V_MTE3>(id);"},
    "in a vector function": {"outside": "__simd_vf__ void Step() { Lanes lanes; lanes.low = 1; }", "before": SET},
    "a namesake of a vector call": {
        "outside": f"__aicore__ inline void Add(int) {{ {SET} }}",
        "members": "Plan plan;",
        "before": "Add(plan.rows);",
    },
    "a loop": {"members": "Plan plan;", "before": f"for (int i = 0;\ni < plan.rows;\ni++) {SET}"},
}


def written(tmp_path, parts):
    path = tmp_path / "stage.asc"
    path.write_text(KERNEL.format(**PARTS | parts))
    return str(path)


def errors(tmp_path, parts):
    findings = lint_paths([written(tmp_path, parts)], jobs=1, uses_cache=False).findings
    assert not any("$" in each.message or "__unknown" in each.message for each in findings)
    assert any(each.rule == "unsupported" for each in findings)
    return [each.rule for each in findings if each.severity == "error"]


@pytest.mark.parametrize("use", USES)
def test_the_rest_of_the_class_is_checked(tmp_path, use):
    parts = USES[use]
    assert errors(tmp_path, parts) == ["wait-without-set"]
    assert errors(tmp_path, parts | {"before": parts.get("before", "") + SET}) == []


@pytest.mark.parametrize("doubt", DOUBTS)
def test_nothing_is_concluded_from_a_placeholder(tmp_path, doubt):
    assert errors(tmp_path, DOUBTS[doubt]) == []


@pytest.mark.parametrize(
    "typo",
    [
        {"members": "LocalTensr<half> values; AicpuOpTiling plan;"},
        {"members": "AicpuOpTiling plan;", "after": "cuont = 1;"},
    ],
)
def test_a_typo_is_still_an_error(tmp_path, typo):
    assert "compile-error" in errors(tmp_path, typo | {"include": ""})


def test_a_run_stops(tmp_path):
    path = written(tmp_path, {"include": "", "members": "AicpuOpTiling plan;", "before": SET})
    case = tmp_path / "stage.toml"
    case.write_text(f'source = "{path}"\nkernel = "stage"\n[args]\ntiling = "uint8[64] 0"\n')
    result = CliRunner().invoke(main, ["run", str(case)])
    assert result.exit_code == 3, result.output
    assert "`AicpuOpTiling` is not modelled" in result.output
