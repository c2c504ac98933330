"""Lint checks what an operator's build compiles, and names each function that it could not check."""

import json
from pathlib import Path

import pytest
from lint_support import SET, WAIT, call, kernel, lint, project, write  # noqa: F401

from ascinterp.frontend import source

HEAD = 'extern "C" __global__ __aicore__ void op(GM_ADDR x, GM_ADDR workspace, GM_ADDR tiling)\n'
DEFINITION = """class Op : public OpDef {
    Op(const char* name) : OpDef(name) {
        this->Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->AICore().AddConfig("ascend950");
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Op);
"""
HANGS_ON_OLDER = f"#if __NPU_ARCH__ == 2201\n{WAIT}(0);\n#endif"


def operator(body):
    write({"op_kernel/op.cpp": f"{HEAD}{{\n{body}\n}}\n", "op_host/op_def.cpp": DEFINITION})


def report(*arguments):
    return json.loads(call("lint", "--format", "json", *arguments).stdout)


def chips(*arguments):
    return [finding["context"].partition(",")[0] for finding in report(*arguments)["findings"]]


def test_an_operator_is_checked_on_both_its_chips():
    operator(HANGS_ON_OLDER)
    assert chips() == ["on dav-2201"]
    assert [each["arch"] for each in report()["operators"]] == ["dav-3510", "dav-2201"]
    assert chips("--arch", "dav-3510") == []
    operator(f"{WAIT}(0);")
    assert chips() == ["on dav-3510 and dav-2201"]


def test_a_function_with_a_gap_on_one_chip_is_not_checked():
    operator("#if __NPU_ARCH__ == 2201\nint* p = new int;\n#endif")
    found = report()
    assert found["coverage"]["checked"] == 0
    assert [each["cause"] for each in found["unchecked_functions"]] == ["on dav-2201, `new` is not modelled"]


@pytest.mark.parametrize(
    "case", ['kernel = "op"', 'kernel = "op"\narch = "dav-3510"', 'kernel = "op"\narch = "dav-2201"']
)
def test_a_case_for_one_chip_does_not_hide_the_other(case):
    operator(HANGS_ON_OLDER)
    write({"op_kernel/op.toml": case})
    assert chips() == ["on dav-2201"]
    assert sorted(each["arch"] for each in report()["operators"]) == ["dav-2201", "dav-3510"]


@pytest.mark.parametrize("copy", ["op.cpp", "old/op.cpp", "op_before.cpp"])
def test_a_copy_outside_op_kernel_is_checked_only_when_named(copy):
    operator("")
    tiling = "BEGIN_TILING_DATA_DEF(Sizes)\nTILING_DATA_FIELD_DEF(int, n);\nEND_TILING_DATA_DEF;\n"
    write({"op_host/tiling.h": tiling + "REGISTER_TILING_DATA_CLASS(Op, Sizes)\n"})
    write({copy: f"{HEAD}{{\nGET_TILING_DATA(sizes, tiling);\nSizes* p = &sizes;\n{WAIT}(0);\n}}\n"})
    assert lint() == (0, [])
    assert report()["skipped"] == [{"file": copy, "reason": "not-built"}]
    assert lint(copy) == (1, [(copy, 5, "wait-without-set")])


@pytest.mark.parametrize("newer", ["", "GET_TILING_DATA(plan, tiling); int m = plan.m;"])
def test_a_default_struct_for_one_chip_leaves_the_other_the_host_s(newer):
    older = "GET_TILING_DATA(sizes, tiling); int n = sizes.n;"
    operator(f"#if __NPU_ARCH__ == 3510\nREGISTER_TILING_DEFAULT(Plan);\n{newer}\n#else\n{older}\n#endif")
    source = Path("op_kernel/op.cpp")
    source.write_text("#if __NPU_ARCH__ == 3510\nstruct Plan { int m; };\n#endif\n" + source.read_text())
    tiling = "BEGIN_TILING_DATA_DEF(Sizes)\nTILING_DATA_FIELD_DEF(int, n);\nEND_TILING_DATA_DEF;\n"
    write({"op_host/tiling.h": tiling + "REGISTER_TILING_DATA_CLASS(Op, Sizes)\n"})
    assert lint("--strict") == (0, [])


def test_a_declared_type_that_no_binary_has_is_not_checked():
    def list_binaries(*types, soc="ascend910b"):
        binaries = [{"inputs": [{"name": "x", "dtype": each}], "outputs": []} for each in types]
        write({f"op_host/config/{soc}/op_binary.json": json.dumps({"op_type": "Op", "op_list": binaries})})

    operator("AscendC::LocalTensor<DTYPE_X> tile(AscendC::TPosition::VECCALC, 0, 64); AscendC::Exp(tile, tile, 64);")
    write({"op_host/op_def.cpp": DEFINITION.replace("ge::DT_FLOAT", "ge::DT_FLOAT, ge::DT_INT16")})
    list_binaries("float32", soc="ascend950")
    assert chips() == ["on dav-2201"]
    list_binaries("float32")
    assert chips() == []
    list_binaries("float32", "int16")
    assert chips() == ["on dav-2201"]
    write({"op_host/config/ascend910b/op_binary.json": "{"})
    assert chips() == ["on dav-2201"]


def test_a_program_that_shares_the_name_of_the_kernel_is_checked():
    operator("")
    write({"examples/op.cpp": kernel(f"{WAIT}(0);") + "int main() { k<<<1, nullptr, nullptr>>>(); }\n"})
    assert lint() == (1, [("examples/op.cpp", 3, "wait-without-set")])


@pytest.mark.parametrize(
    ("body", "cores", "status"),
    [
        ("if (g_coreType == AscendC::AIC) { return; }", {"vector"}, 0),
        (f"if ASCEND_IS_AIC return; if ASCEND_IS_AIV {{ {WAIT}(0); }}", {"vector"}, 1),
        ("if ASCEND_IS_AIC { AscendC::CrossCoreWaitFlag(1); } if ASCEND_IS_AIC return;", {"vector", "cube"}, 1),
        (f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); if ASCEND_IS_AIV {{ {WAIT}(0); }}", {"vector"}, 1),
        ("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); if ASCEND_IS_AIC return;", {"vector", "cube"}, 0),
        ("if ASCEND_IS_AIC { AscendC::CrossCoreWaitFlag(1); }", {"vector", "cube"}, 1),
    ],
)
def test_the_cube_core_has_a_parse_only_if_a_kernel_may_run_there(monkeypatch, body, cores, status):
    parsed, parse = set(), source.parse
    monkeypatch.setattr(source, "parse", lambda *given: parsed.add(given[-1]) or parse(*given))
    operator(body)
    assert (lint()[0], parsed) == (status, cores)


def test_a_library_that_defines_the_qualifier_away_for_host_code_adds_no_kernel():
    library = "#ifdef ON_HOST\n#define __global__\n#endif\n#ifdef SPLIT_CORE_VEC\n#endif\n"
    write({"k.asc": library + kernel("if ASCEND_IS_AIC return;")})
    assert not source.Source("k.asc").may_have_cube_only_code


def test_template_keys_that_depend_on_the_element_type_are_read_for_each():
    keys = """#if ORIG_DTYPE_X == DT_FLOAT
#define MODE 1
#else
#define MODE 2
#endif
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(mode, 2, ASCENDC_TPL_UI_LIST, MODE));
"""
    body = f"template <int mode> {kernel(f'if (mode == 2) {WAIT}(0);', name='op')}".replace(
        "()", "(GM_ADDR x, GM_ADDR w, GM_ADDR t)", 1
    )
    write({"op_kernel/op.cpp": '#include "ascendc/host_api/tiling/template_argument.h"\n' + keys + body})
    write({"op_host/op_def.cpp": DEFINITION.replace("ge::DT_FLOAT", "ge::DT_FLOAT, ge::DT_FLOAT16")})
    assert [rule for _, _, rule in lint("--arch", "dav-3510")[1]] == ["wait-without-set"]


def test_each_unchecked_function_is_named_with_its_cause():
    box = "template <class T> struct Box {\n__aicore__ void Fill() {\nint* p = new int;\ndelete p;\n} };\n"
    bare = "template <class T> __aicore__ void Spare() {}\n"
    write({"k.asc": box + bare + kernel("Box<float>().Fill();")})
    assert [
        (each["function"], each["line"], each["cause"], each["cause_line"]) for each in report()["unchecked_functions"]
    ] == [
        ("Box::Fill", 2, "`new` is not modelled", 3),
        ("Spare", 6, "nothing instantiates it", 6),
    ]
    assert call("lint").stdout.splitlines()[-3:-1] == [
        "k.asc:7: the kernel `k` was not checked in full: in `Box::Fill`, `new` is not modelled (k.asc:3)",
        "not checked in full, since nothing instantiates it: `Spare` (k.asc:6)",
    ]


def test_a_pass_with_no_whole_function_says_what_was_checked():
    write({"k.asc": kernel("int* p = new int;", f"{SET}(0);", f"{WAIT}(0);")})
    result = call("lint")
    assert result.exit_code == 0
    assert result.stdout.endswith("(1 with unsupported code); checked the 2 SDK calls around that code\n")
