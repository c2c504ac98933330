"""Scalar loads and stores move the bits of a NaN, signalling or not."""

import numpy as np
import pytest
from snippets import Snippets

S = Snippets(
    """
template <typename T> struct Box { int tag; T value; };
template <typename T> __aicore__ inline Box<T> Boxed(T value) { return {1, value}; }
"""
)
NANS = {
    "float": np.array([0x7F800001, 0xFFA00000, 0x7FC12345, 0xFFFFFFFF], np.uint32),
    "half": np.array([0x7C01, 0xFD00, 0x7E55, 0xFFFF], np.uint16),
    "bfloat16_t": np.array([0x7F81, 0xFFA0, 0x7FD5, 0xFFFF], np.uint16),
}
WAYS = {
    "tensor": "y.SetValue(i, x.GetValue(i));",
    "pointer": "((__gm__ T*)out)[i] = ((__gm__ T*)in)[i];",
    "struct": "Box<T> box = Boxed<T>(x(i)), copy = box; y(i) = copy.value;",
    "union": "union { T value; uint8_t bytes[4]; } u; u.value = x(i); y(i) = u.value;",
    "duplicate": "Duplicate(a, x.GetValue(i), 32); WAIT(); y.SetValue(i, a.GetValue(31)); WAIT();",
}
KERNELS = {
    (type, way): S.add(f"for (int i = 0; i < 4; ++i) {{ {body} }}", type=type)
    for type in NANS
    for way, body in WAYS.items()
}


@pytest.mark.parametrize(("type", "way"), KERNELS)
def test_a_copy_keeps_every_bit(type, way):
    assert KERNELS[type, way](NANS[type], np.zeros_like(NANS[type])).tolist() == NANS[type].tolist()
