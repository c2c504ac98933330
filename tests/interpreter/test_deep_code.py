"""Code that is too deep for one Python expression still runs, or ends at a limit."""

import numpy as np
import pytest
from snippets import Snippets

import ascinterp

S = Snippets()
N = 400
CHAIN = "".join(f"if (n == {i}) SAY({i}); else " for i in range(N))
DEEP = {
    "sum": (f"int n = x(1); SAY({' + '.join(['n'] * N)});", N),
    "float_sum": (f"float n = x(1); SAY({' + '.join(['n'] * N)});", N),
    "product": (f"uint32_t n = x(3); SAY({' * '.join(['n'] * N)});", 3**N % 2**32),
    "choices": (f"int n = x({N - 1}); SAY({''.join(f'n == {i} ? {2 * i} : ' for i in range(N))} 0);", 2 * N - 2),
    "conjunction": (f"int n = x(0); SAY({' && '.join(['n'] + ['1 / n'] * N)});", 0),
    "loop_condition": (f"int n = 0; while ({' + '.join(['n'] * N)} < {3 * N}) ++n; SAY(n);", 3),
    "else_if": (f"int n = x({N - 1}); {CHAIN} SAY(-1);", N - 1),
}
KERNELS = {name: (S.facts(body), value) for name, (body, value) in DEEP.items()}
FAULTY = S.add(f"int n = x(0);\n y(0) = 1 / n + {' + '.join(['n'] * N)}; // error bad-argument")


@pytest.mark.parametrize("name", KERNELS)
def test_it_runs(name):
    kernel, value = KERNELS[name]
    assert kernel(y=np.zeros(64))[:2].tolist() == [1, value]


def test_a_fault_deep_inside_has_its_line():
    FAULTY()


def test_too_many_loops_are_a_limit(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text(f"__global__ __vector__ void k(int n) {{ {'while (n--) ' * 25}; }}")
    findings = ascinterp.load(path).launch("k", 1, check=False).findings
    assert [finding.rule for finding in findings] == ["limit"]
