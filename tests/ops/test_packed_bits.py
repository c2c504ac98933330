"""Bitwise instructions on a 16-bit lane of which only the low byte is written."""

import numpy as np
import pytest
from snippets import Snippets

kernels = Snippets("""
using Wide = Reg::RegTensor<uint16_t>;
__simd_vf__ inline void Swap(__ubuf__ uint16_t* p, uint16_t odd)
{
    Wide v, low, bits; auto all = Reg::CreateMask<uint16_t, Reg::MaskPattern::VL1>();
    Reg::LoadAlign(v, p);
    Reg::Duplicate(bits, 0x5555); Reg::And(low, v, bits, all); Reg::ShiftLefts(low, low, int16_t(1), all);
    Reg::Duplicate(bits, odd); Reg::And(v, v, bits, all); Reg::ShiftRights(v, v, int16_t(1), all);
    Reg::Or(v, v, low, all); Reg::StoreAlign(p, v, all);
}
__simd_vf__ inline void Fold(__ubuf__ uint16_t* p, uint16_t first)
{
    Wide total, v; auto all = Reg::CreateMask<uint16_t>();
    Reg::Duplicate(total, first);
    for (uint16_t i = 0; i < 3; ++i) { Reg::LoadAlign(v, p); Reg::And(total, total, v, all); }
    Reg::StoreAlign(p, total, all);
}
""")
LOW = 0b10110001
BODY = """
    a.SetValue(0, %d); auto u = a.ReinterpretCast<uint16_t>(), m = b.ReinterpretCast<uint16_t>();
    auto p = (__ubuf__ uint16_t*)u.GetPhyAddr(); WAIT(); %s; WAIT();
    y(0) = a(0); y(1) = %d > 1 ? a(1) : 0;  // warning uninitialized"""
CASES = {
    "registers, masked and shifted": ("asc_vf_call<Swap>(p, uint16_t(@0xABAA|0xAAAA@))", [0b01110010]),
    "registers, in a chain": ("asc_vf_call<Fold>(p, uint16_t(@0x01FF|0x00FF@))", [LOW, 0]),
    "tensors, masked and shifted": (
        "Duplicate(m, uint16_t(@0xFFF0|0xF0F0@), 16); And(u, u, m, 16); ShiftRight(u, u, uint16_t(4), 16)",
        [LOW >> 4],
    ),
    "tensors, shifted by a byte": ("@ShiftRight|ShiftLeft@(u, u, uint16_t(8), 16)", [0, LOW]),
    "tensors, unmasked": ("@ShiftRight|ShiftLeft@(u, u, uint16_t(1), 16)", [LOW << 1 & 0xFF]),
    "tensors, combined": ("Not(m, u, 16); Or(u, u, m, 1, 1, {1, 1, 1, 8, 8, 8}); @a(0) = a(1)|@", [0xFF]),
    "tensors, cleared": ("Duplicate(m, uint16_t(@0x0FFF|0x00FF@), 16); And(u, u, m, 16)", [LOW, 0]),
}
CASES = {
    name: (kernels.twins(BODY % (LOW, calls, len(expected)), type="uint8_t"), expected)
    for name, (calls, expected) in CASES.items()
}


@pytest.mark.parametrize("name", CASES)
def test_only_bits_that_nothing_wrote_are_reported(name):
    (faulty, correct), expected = CASES[name]
    faulty(y=np.zeros(8, np.uint8))
    assert correct(y=np.zeros(8, np.uint8))[: len(expected)].tolist() == expected
