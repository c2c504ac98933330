"""Each instruction runs at the rate of the SDK's tables: elements a cycle, twice over if it issues in pairs."""

import pytest
from profile_support import PRELUDE, by_name, profile, write

SIZES = {"int8_t": 1, "int16_t": 2, "half": 2, "int32_t": 4, "float": 4}
SUM, MAX = (f"Reduce<Reg::ReduceType::{kind}>" for kind in ("SUM", "MAX"))
BLOCKS = "<float, Reg::DataCopyMode::DATA_BLOCK_COPY>"

# The call, the type of `a` and `b`, the published elements a cycle, and how many issue together. `w` holds int32.
RATES = [
    ("Add(d, a, b, all)", "float", 64, 2),
    ("Max(d, a, b, all)", "float", 64, 2),
    ("Add(d, a, b, all)", "half", 128, 2),
    ("Max(d, a, b, all)", "half", 128, 2),
    ("Add(d, a, b, all)", "int32_t", 32, 2),
    ("Max(d, a, b, all)", "int32_t", 64, 2),
    ("Add(d, a, b, all)", "int8_t", 128, 2),
    ("Min(d, a, b, all)", "int8_t", 256, 2),
    ("Mul(d, a, b, all)", "int16_t", 64, 2),
    ("Adds(d, a, 1, all)", "int32_t", 32, 2),
    ("Maxs(d, a, 1, all)", "int32_t", 64, 2),
    ("Abs(d, a, all)", "int32_t", 32, 2),
    ("Relu(d, a, all)", "int32_t", 64, 2),
    ("Xor(d, a, b, all)", "int32_t", 64, 2),
    ("Exp(d, a, all)", "float", 16, 2),
    ("Div(d, a, b, all)", "half", 16, 2),
    ("Arange(d, 0)", "int32_t", 32, 2),
    (f"{SUM}(d, a, all)", "int32_t", 64, 1),
    (f"{SUM}(w, a, all)", "int16_t", 64, 1),
    (f"{MAX}(d, a, all)", "int16_t", 128, 1),
    ("Interleave(d, e, a, b)", "float", 64, 1),
    ("Squeeze(d, a, all)", "float", 12.8, 1),
    ("Gather(d, a, index)", "float", 16, 1),
    ("LoadAlign(d, p)", "float", 64, 2),
    (f"LoadAlign{BLOCKS}(d, p, 1, all)", "float", 32, 1),
    ("Gather(d, p, index, all)", "float", 32, 1),
    ("StoreAlign(p, a, all)", "float", 64, 1),
    (f"StoreAlign{BLOCKS}(p, a, 1, all)", "float", 32, 1),
    ("Scatter(p, a, index, all)", "float", 32, 1),
]


def function(number, call, type):
    return f"""__simd_vf__ void F{number}(__ubuf__ float* p, uint16_t turns) {{
        Reg::RegTensor<{type}> a, b, d, e; Reg::RegTensor<int32_t> w; Reg::RegTensor<uint32_t> index;
        Reg::MaskReg all = Reg::CreateMask<{type}>();
        Reg::Duplicate(a, ({type})1); Reg::Duplicate(b, ({type})1); Reg::Arange((Reg::RegTensor<int32_t>&)index, 0);
        for (uint16_t i = 0; i < turns; ++i) {{ Reg::{call}; Reg::{call}; }}
    }}"""


@pytest.fixture(scope="module")
def paces(tmp_path_factory):
    """Cycles for each instruction, from what a hundred more turns add."""
    lines = [
        *(function(number, call, type) for number, (call, type, _, _) in enumerate(RATES)),
        "__global__ __vector__ void k(uint32_t turns) { LocalTensor<float> t(TPosition::VECCALC, 0, 64);",
        "Duplicate(t, 1.0f, 64); auto p = (__ubuf__ float*)t.GetPhyAddr();",
        *(f"asc_vf_call<F{number}>(p, turns);" for number in range(len(RATES))),
        "}",
    ]
    path = write(tmp_path_factory.mktemp("rates"), PRELUDE + "\n".join(lines))
    short, long = (by_name(profile(path, "--arg", f"turns={turns}")["profile"]["vfs"]) for turns in (50, 150))
    return {name: (long[name]["cycles"] - short[name]["cycles"]) / 200 for name in long}


@pytest.mark.parametrize("number", range(len(RATES)), ids=[f"{call} {type}" for call, type, _, _ in RATES])
def test_the_published_rate(paces, number):
    _, type, elements, together = RATES[number]
    assert paces[f"F{number}"] == pytest.approx(256 / SIZES[type] / elements / together, rel=0.02)
