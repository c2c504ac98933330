"""Instances that give the user's code nothing new are checked once. All others are checked."""

import pytest

from ascinterp.lint_rules import lint_paths

LIBRARY = """#define SCHEDULE_PARAMETERS uint32_t mode, uint32_t kind
#define SCHEDULE_ARGUMENTS mode, kind
template <uint32_t mode, class Work> struct TileSch { __aicore__ void Process() { Work::Run(); } };
template <uint32_t mode, uint32_t kind, class Work> struct RowSch { __aicore__ void Process() { Work::Run(); } };
template <uint32_t mode> struct Rounding { static constexpr uint32_t value = mode; };
"""
KEYS = """ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(mode, 2, ASCENDC_TPL_UI_LIST, 0, 1, 2),
                         ASCENDC_TPL_UINT_DECL(kind, 2, ASCENDC_TPL_UI_LIST, 0, 1));
"""
WORK = """struct Good { __aicore__ static void Run() {} };
__aicore__ inline void Hang() { AscendC::WaitFlag<AscendC::HardEvent::V_MTE3>(0); }
template <uint32_t n> struct Work { __aicore__ static void Run() { if constexpr (n == 0) Hang(); } };
"""
PARAMETERS = "uint32_t mode, uint32_t kind"
HELPER = "template <class T, uint32_t m> __aicore__ void Go() { %s }"


def lint(tmp_path, body, before="", parameters=PARAMETERS):
    for folder in ("base/include/op_common", "base/src/op_common", "base/pkg_inc/op_common/atvoss", "op/op_kernel"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "base/pkg_inc/op_common/atvoss/tiles.h").write_text(LIBRARY)
    kernel = f"template <{parameters}> __global__ __aicore__ void op(GM_ADDR x) {{ {body} }}"
    includes = '#include "kernel_operator.h"\n#include "atvoss/tiles.h"'
    (tmp_path / "op/op_kernel/op.cpp").write_text("\n".join([includes, KEYS, WORK, before, kernel]))
    report = lint_paths([str(tmp_path / "op")], sdk=[str(tmp_path / "base")])
    (choice,) = report.operators
    assert choice.declared_instances == 6
    return len(choice.instances), {finding.rule for finding in report.findings}


@pytest.mark.parametrize(
    ("body", "before", "parameters"),
    [
        ("TileSch<mode, Good>().Process();", "", PARAMETERS),
        ("RowSch<SCHEDULE_ARGUMENTS, Good>().Process();", "", "SCHEDULE_PARAMETERS"),
        ("Go<Good, mode>();", HELPER % "TileSch<m, T>().Process();", PARAMETERS),
    ],
)
def test_one_instance_stands_for_every_schedule(tmp_path, body, before, parameters):
    assert lint(tmp_path, body, before, parameters) == (1, set())


@pytest.mark.parametrize(
    ("body", "before", "instances"),
    [
        ("TileSch<mode, Work<kind>>().Process();", "", 2),
        ("TileSch<mode, Work<mode>>().Process();", "", 3),
        ("TileSch<mode, Good>().Process(); if (mode < 1 && kind > 0) Hang();", "", 6),
        ("Work<Rounding<mode>::value>::Run();", "", 3),
        ("Go<Good, mode>();", HELPER % "if (m == 2) Hang();", 3),
        ("IF_FIRST Hang();", "#define IF_FIRST if (mode == 0)", 3),
        ("OwnSch<mode>::Run();", "template <uint32_t m> struct OwnSch : Work<m> {};", 3),
    ],
)
def test_each_value_that_the_users_code_sees_is_checked(tmp_path, body, before, instances):
    assert lint(tmp_path, body, before) == (instances, {"wait-without-set"})


def test_a_librarys_macro_may_pass_the_keys_to_the_users_code(tmp_path):
    before = "template <uint32_t m, uint32_t k> __aicore__ void Go() { Work<m + k>::Run(); }"
    assert lint(tmp_path, "Go<SCHEDULE_ARGUMENTS>();", before, "SCHEDULE_PARAMETERS") == (6, {"wait-without-set"})
