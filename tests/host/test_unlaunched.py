"""A program is judged by the kernels that it launches."""

import json
import shutil

import pytest
from click.testing import CliRunner

from ascinterp.cli import main

PROGRAM = """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

template <int id>
__global__ __vector__ void sound() { SetFlag<HardEvent::V_MTE3>(id); WaitFlag<HardEvent::V_MTE3>(id); }
__global__ __vector__ void leaky(int n) { if (n > 1) SetFlag<HardEvent::V_MTE2>(0); }

int main()
{
    aclrtSetDevice(0);
    sound<1><<<1, nullptr, nullptr>>>();
    if (BOTH) leaky<<<1, nullptr, nullptr>>>(0);
    return aclrtSynchronizeDevice();
}
"""


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
@pytest.mark.parametrize(("both", "rules"), [(0, []), (1, ["flag-leak"])])
def test_a_static_fault_counts_only_in_a_kernel_that_is_launched(tmp_path, both, rules):
    (tmp_path / "two.asc").write_text(PROGRAM)
    result = CliRunner().invoke(main, ["run", str(tmp_path / "two.asc"), f"-DBOTH={both}", "--format", "json"])
    assert [finding["rule"] for finding in json.loads(result.stdout)["findings"]] == rules
    assert result.exit_code == both
