"""Each call tells observers which register instructions it stands for."""

from support import load_source

from ascinterp.interpreter.launch import launch
from ascinterp.machine.events import Observer

KERNEL = """
using namespace AscendC;
__global__ __vector__ void kernel()
{
    LocalMemAllocator<> ub;
    auto x = ub.Alloc<float>(256), y = ub.Alloc<float>(256);
    Duplicate(x, 1.0f, 256);
    Muls(y, x, 2.0f, 130);
    AddRelu(y, x, y, 8, 2, {});
    WholeReduceSum(y, x, 64, 4, 1, 1, 8);
}
"""


class Listener(Observer):
    def __init__(self):
        self.heard = []

    def on_instructions(self, pipe, names, dtype, repeats):
        self.heard.append((pipe.core.stack[0].callee, " ".join(names), dtype.name, repeats))


def test_calls_count_as_loads_arithmetic_and_stores(tmp_path):
    listener = Listener()
    assert not launch(load_source(tmp_path, KERNEL), "kernel", [], 1, observers=[listener]).findings
    assert listener.heard == [
        ("Duplicate", "Store", "float32", 4),
        ("Muls", "Load Mul Store", "float32", 3),
        ("AddRelu", "Load Load Add Relu Store", "float32", 2),
        ("WholeReduceSum", "Load Reduce Store", "float32", 4),
    ]
