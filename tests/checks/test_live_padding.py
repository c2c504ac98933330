"""Padding may be copied along. Once it goes into a result it is an error, as is a size that was never given."""

import pytest
from snippets import Snippets

S = Snippets()
FIVE = "Duplicate(a, 1.0f, 5); WAIT();\n"
ERROR, WARNING = "// error uninitialized\n", "// warning uninitialized\n"
KERNELS = {
    "copied": f"{FIVE} DataCopy(y, a, 8); {WARNING}",
    "copied_by_scalar_code": f"{FIVE} for (int i = 0; i < 8; ++i) y(i) = a(i); {WARNING}",
    "scalar_sum": f"{FIVE} T sum = 0; for (int i = 0; i < 8; ++i) sum += a(i);\n y(0) = sum; {ERROR}",
    "scalar_product": f"{FIVE} y(0) = a(0) * a(6); {ERROR}",
    "scalar_operand": f"{FIVE} Duplicate(b, a.GetValue(6), 8); WAIT(); DataCopy(y, b, 8); {ERROR}",
    "atomic_add": f"{FIVE} SetAtomicAdd<T>(); DataCopy(y, a, 8); {ERROR} SetAtomicNone();",
    "atomic_max": f"{FIVE} SetAtomicMax<T>(); DataCopy(y, a, 8); {ERROR} SetAtomicNone();",
    "scalar_atomic": f"{FIVE} AtomicAdd((__gm__ T*)out, a.GetValue(6)); {ERROR}",
    "maximum": f"{FIVE} WholeReduceMax(b, a, 8, 1, 1, 1, 8); WAIT(); y(0) = b(0); {ERROR}",
    "filler": "DataCopyPad(a, x, {1, 20, 0, 0, 0}, {false, 0, 0, 0}); WAIT(); DataCopy(y, a, 8);",
    "no_size": f"y(0) = x[4].GetSize(); {ERROR}",
    "size_kept": "x.SetGlobalBuffer((__gm__ T*)in, 8); x.SetGlobalBuffer((__gm__ T*)in); y(0) = x.GetSize();",
}
KERNELS = {name: S.add(body) for name, body in KERNELS.items()}


@pytest.mark.parametrize("name", KERNELS)
def test_only_the_marked_lines_are_reported(name):
    KERNELS[name]()
    assert len(KERNELS[name].findings) == len(KERNELS[name].expected)
