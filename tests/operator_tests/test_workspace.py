"""An operator's workspace may hold bytes that nothing wrote, until they are used."""

import pytest
from run_support import call

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void slots(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GlobalTensor<float> slot, out;
    slot.SetGlobalBuffer((__gm__ float*)workspace);
    out.SetGlobalBuffer((__gm__ float*)y);
    LocalTensor<float> mine(TPosition::VECCALC, 0, 16), back(TPosition::VECCALC, 64, 16);
    Duplicate(mine, 1.0f, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(slot, mine, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(back, slot, 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, back[FIRST], 8);
}
"""


@pytest.mark.parametrize("fill", ["scratch", "zeros scratch"])
@pytest.mark.parametrize(("first", "status"), [(0, 0), (8, 1)])
def test_the_unwritten_half_of_a_slot_counts_only_in_an_output(tmp_path, fill, first, status):
    source = tmp_path / "op_kernel/slots.cpp"
    source.parent.mkdir()
    source.write_text(KERNEL)
    arguments = f"--arg 'y=float32[8] out' --arg 'workspace=uint8[64] {fill}' --arg tiling=null"
    result = call(f"run {source} -DFIRST={first} {arguments}")
    assert result.exit_code == status
    assert ("slots.cpp:15" in result.stdout) == bool(status)
