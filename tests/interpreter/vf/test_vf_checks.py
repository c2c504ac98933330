"""Faults inside a vector function, each beside a correct twin. A comment marks the line that is to be blamed."""

import re

import numpy as np
import pytest
from vf_support import SIZE, Bench

BENCH = Bench()
CASES = []
START = """
    RegTensor<float> a, b, c; RegTensor<uint32_t> index; UnalignReg u; uint32_t five = 5;
    MaskReg all = CreateMask<float>(), few = UpdateMask<float>(five), m;
    auto x = AT(float, in, 0); auto y = AT(float, out, 0); auto last = x + 2040;
"""


def case(name, body, filled=SIZE, elsewhere=None):
    """`elsewhere` is a finding on the kernel's copy to GM. Only the first `filled` bytes of `in` are written."""
    CASES.append(pytest.param(BENCH.add(START + body), body, filled, elsewhere, id=name))


def twins(name, body, fault, mended, **options):
    """The fault and its mending each take the place of the @ in the body."""
    case(name, body.replace("@", fault), **options)
    case(f"{name}, mended", re.sub(r"// \w+ .*", "", body.replace("@", mended)), filled=options.get("filled", SIZE))


RELOAD = """LoadAlign(a, x); StoreAlign(y, a, all); @
    LoadAlign(b, y); // SEVERITY vf-missing-membar
    StoreAlign(y, b, all);"""
twins("store then load", RELOAD.replace("SEVERITY", "error"), "", "BARRIER(VEC_STORE, VEC_LOAD);")
twins("reversed", RELOAD.replace("SEVERITY", "warning"), "BARRIER(VEC_LOAD, VEC_STORE);", "BARRIER(VEC_ALL, VEC_ALL);")
twins(
    "load then store",
    """LoadAlign(a, y); LoadAlign(b, x); @
    StoreAlign(y, b, all); // error vf-missing-membar
    StoreAlign(y + 64, a, all);""",
    "",
    "BARRIER(VEC_LOAD, VEC_STORE);",
)
twins(
    "store then store",
    """Duplicate(a, 0); StoreAlign(y, a, all); LoadAlign(b, x); @
    StoreAlign(y, b, few); // error vf-missing-membar""",
    "",
    "BARRIER(VEC_STORE, VEC_STORE);",
)
twins(
    "store then gather",
    """LoadAlign(a, x); StoreAlign(y, a, all); Duplicate(index, @);
    Gather(b, y, index, all); // error vf-missing-membar
    StoreAlign(y + 64, b, all);""",
    "63",
    "128",
)
twins(
    "store then scalar load",
    """LoadAlign(a, x); StoreAlign(y, a, all); @
    Duplicate(b, y[3]); // error vf-missing-membar
    StoreAlign(y + 64, b, all);""",
    "",
    "BARRIER(VEC_STORE, SCALAR_LOAD);",
)
twins(
    "ordered only by reusing a register",
    """for (uint16_t i = 0; i < 2; ++i) {
        Duplicate(index, 7);
        Gather(a, i ? y : x, index, all); // warning vf-missing-membar
        Adds(b, a, 1.0f, all); Scatter(y, b, index, all); @ }""",
    "",
    "BARRIER(VEC_STORE, VEC_LOAD);",
)
case("same register", "LoadAlign(a, x); StoreAlign(y, a, all); LoadAlign(a, y); StoreAlign(y + 64, a, all);")
case("in place", "LoadAlign(a, y); Neg(b, a, all); Abs(c, b, all); StoreAlign(y, c, all);")
case(
    "ordered through a barrier and a load",
    "Duplicate(a, 1); StoreAlign(y, a, all); BARRIER(VEC_STORE, VEC_LOAD);"
    "LoadAlign(b, y); Neg(c, b, all); StoreAlign(y, c, all);",
)
case("dead lanes meet", "Duplicate(a, 1); StoreAlign(y + 8, a, all); LoadAlign(b, y); StoreAlign(y + 128, b, few);")

twins("misaligned load", "LoadAlign(a, x + @); // error misaligned", "4", "8")
twins("misaligned store", "Duplicate(a, 0);\n StoreAlign(y + @, a, all); // error misaligned", "1", "8")
twins("broadcast", "LoadAlign<float, LoadDist::DIST_BRC_B32>(a, AT(float, in, @)); // error misaligned", "2", "4")
twins("gather base", "Duplicate(index, 0);\n Gather(a, x + @, index, all); // warning misaligned", "1", "8")
twins(
    "misaligned block index",
    "Duplicate(index, @);\n GatherB(a, x, index, all); // error misaligned\n StoreAlign(y, a, all);",
    "16",
    "32",
)

twins("over-read", "LoadAlign(a, last); // error out-of-bounds\n Neg(b, a, @); StoreAlign(y, b, all);", "all", "few")
twins("store past the end", "Duplicate(a, 0);\n StoreAlign(y + 2040, a, @); // error out-of-bounds", "all", "few")
twins(
    "over-read under a computed mask",
    """LoadAlign(a, last); // error out-of-bounds
    Arange(b, 0); Compares<float, CMPMODE::LT>(m, b, @, all); StoreAlign(y + 64, a, m);""",
    "9",
    "8",
)
twins(
    "small table in a register",
    "LoadAlign(a, last); // error out-of-bounds\n Duplicate(index, @); Gather(b, a, index); StoreAlign(y, b, all);",
    "8",
    "7",
)
twins(
    "gather past the end",
    "Duplicate(index, @);\n Gather(a, x, index, all); // error out-of-bounds\n StoreAlign(y, a, all);",
    "4000000000u",
    "2047",
)
twins(
    "repeated scatter index",
    "Arange(a, 0); @;\n Scatter(y, a, index, all); // error bad-argument",
    "Duplicate(index, 3)",
    "Arange((RegTensor<int32_t>&)index, 3)",
)
twins("too many elements", "Duplicate(a, 0);\n Store(y, a, @); // error bad-argument", "65", "64")
twins("wrong type", "RegTensor<@> r;\n Exp(r, r, all); // error compile-error", "bfloat16_t", "half")
twins("no such mode", "Sub<float, MaskMergeMode::@>(a, a, a, all); // error compile-error", "MERGING", "ZEROING")

GARBAGE = {"elsewhere": "error uninitialized", "filled": 32}
twins("unwritten tail", "LoadAlign(a, x); Exp(b, a, @); StoreAlign(y, b, all);", "all", "few", **GARBAGE)
twins(
    "tail in a sum",
    "LoadAlign(a, x); Reduce<Reg::ReduceType::SUM>(b, a, @); StoreAlign(y, b, few);",
    "all",
    "few",
    **GARBAGE,
)
twins(
    "tail decides a choice",
    "LoadAlign(a, x); Compares(m, a, 0, @); Duplicate(b, 1); Duplicate(c, 2);"
    "Select(b, b, c, m); StoreAlign(y, b, all);",
    "all",
    "few",
    **GARBAGE,
)
twins(
    "tail decides a store",
    "LoadAlign(a, x); Compares(m, a, 0, @); Duplicate(b, 1); StoreAlign(y, b, m);",
    "all",
    "few",
    **GARBAGE,
)
twins(
    "unset accumulator",
    "@; LoadAlign(a, x); Add(b, b, a, few); StoreAlign(y, b, few);",
    "",
    "Duplicate(b, 0)",
    **GARBAGE,
)
twins("merged into nothing", "Duplicate(a, 0); Move(b, a, few); StoreAlign(y, b, @);", "all", "few", **GARBAGE)
twins("no Pre", "@; LoadUnAlign(a, u, x + 1); StoreAlign(y, a, few);", "", "LoadUnAlignPre(u, x + 1)", **GARBAGE)
twins("no Post", "Duplicate(a, 0); StoreUnAlign(y, a, u, 13); @;", "", "StoreUnAlignPost(y, u, 0)", **GARBAGE)
twins(
    "no Post after Squeeze",
    "Reg::ClearSpr<SpecialPurposeReg::AR>(); Duplicate(a, 0);"
    "Squeeze<float, Reg::GatherMaskMode::STORE_REG>(b, a, few);"
    "StoreUnAlign(y, b, u); @;",
    "",
    "StoreUnAlignPost(y, u)",
    **GARBAGE,
)
twins(
    "unwritten index",
    """LoadAlign(index, AT(uint32_t, in, 0));
    Gather(a, x, index, @); // error uninitialized
    StoreAlign(y, a, few); Adds(a, a, 1, all); StoreAlign(AT(float, in, 4096), a, all);""",
    "all",
    "few",
    filled=32,
)
case("garbage that stays in UB", "LoadAlign(a, x); Exp(b, a, all); StoreAlign(x + 64, b, all);", filled=32)


@pytest.mark.parametrize(("kernel", "body", "filled", "elsewhere"), CASES)
def test_findings(tmp_path_factory, kernel, body, filled, elsewhere):
    _, findings = BENCH.run(tmp_path_factory.getbasetemp(), kernel, np.zeros(filled, np.uint8))
    expected = [elsewhere] if elsewhere else re.findall(r"// (\w+ \S+)", body)
    assert [f"{finding.severity} {finding.rule}" for finding in findings] == expected
    for finding in findings:
        assert ("DataCopy(yGm" if elsewhere else f"// {expected[0]}") in BENCH.line_of(finding)
