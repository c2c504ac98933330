"""Correct code for the SDK's libraries, linted by a user who forgot `--sdk`, is never blamed."""

import pytest

import ascinterp

MATMUL = """#include "lib/matmul_intf.h"
using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Product = Matmul<Halves, Halves, Halves>;
"""
DEPTH = MATMUL + "__aicore__ constexpr int Depth() { return GetNormalConfig().basicM + 1; }\n"
TUNED = MATMUL + "template <class T> constexpr auto Tuned() { auto c = CFG_NORM; c.enUnitFlag = true; return c; }\n"


@pytest.fixture
def lint(tmp_path):
    def findings(before, body):
        path = tmp_path / "k.asc"
        head = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
        path.write_text(f"{head}{before}\n__global__ __aicore__ void k(int n)\n{{\n{body}\n}}\n")
        return ascinterp.lint([path])

    return findings


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (TUNED + "constexpr auto CONFIG = Tuned<half>();", "Matmul<Halves, Halves, Halves, Halves, CONFIG> mm;"),
        (DEPTH + "static_assert(Depth() > 0);", "n = Depth();"),
        (DEPTH + "struct Stack { int items[Depth()]; };", "Stack stack;"),
        (DEPTH, "int items[Depth()] = {0};"),
        (DEPTH, "if constexpr (Depth() > 1) { n = 1; }"),
        (DEPTH + "template <int N> __aicore__ void Step() {}", "Step<Depth()>();"),
        (MATMUL, "constexpr MatmulConfig config{.doNorm = true, .doBasicBlock = false};"),
        (MATMUL, "Product mm; auto tile = mm.GetTensorC<false>();"),
        (MATMUL, "Matmul<Halves, Halves, Halves, Halves, CFG_IBSHARE_NORM> mm;"),
        ("", "n = AscendC::FMOD_ITERATION_NUM_MAX;"),
    ],
)
def test_what_only_the_library_has_asks_for_the_checkout(lint, before, body):
    findings = lint(before, body)
    assert {each.rule for each in findings} == {"unsupported"}
    assert "--sdk" in findings[0].help


def test_a_wrapper_may_pass_a_policy_on(lint):
    wrapper = """template <class Callbacks, template <const auto&, typename...> class Policy>
    struct Wrapper { MatmulImpl<Halves, Halves, Halves, Halves, CFG_NORM, Callbacks, Policy> mm; };"""
    assert lint(MATMUL + wrapper, "") == []


@pytest.mark.parametrize(
    ("before", "body"),
    [
        (MATMUL, "constexpr int copy = n;"),
        (DEPTH, "const int fixed = 1; fixed = n;"),
        ("struct Tile { int rowsInTile; };", "Tile tile{.rowsInTiel = 1};"),
    ],
)
def test_the_users_own_fault_is_still_an_error(lint, before, body):
    assert [each.rule for each in lint(before, body) if each.severity == "error"] == ["compile-error"]
