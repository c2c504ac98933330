"""The cycle model of a vector function. Rates are expected from the SDK's throughput and dual-issue tables."""

import pytest
from profile_support import PRELUDE, by_name, line_of, profile, write

TURNS = 200
LOOP = "for (uint16_t i = 0; i < n; ++i)"
ROW = "Reg::LoadAlign(a, p + i * 64); Reg::Exp(a, a, all); Reg::StoreAlign(q + i * 64, a, all);"
STRIDED = "Reg::StoreAlign<float, Reg::DataCopyMode::DATA_BLOCK_COPY>(q + i / 8 * 640 + i % 8 * 8, a, {}, all);"


def each(template, registers="abcd"):
    return " ".join(template.replace("#", register) for register in registers)


BODIES = {
    "OneChain": f"{LOOP} {{ {each('Reg::Add(a, a, e, all);')} }}",
    "FourChains": f"{LOOP} {{ {each('Reg::Add(#, #, e, all);')} }}",
    "TwoAdds": f"{LOOP} {{ {each('Reg::Add(#, e, e, all);', 'ab')} }}",
    "TwoReductions": f"{LOOP} {{ {each('Reg::Reduce<Reg::ReduceType::SUM>(#, e, all);', 'ab')} }}",
    "TwoExps": f"{LOOP} {{ {each('Reg::Exp(#, e, all);', 'ab')} }}",
    "TwoIntegerAdds": f"Reg::RegTensor<int> j, k, l; {LOOP} {{ {each('Reg::Add(#, l, l, all);', 'jk')} }}",
    "TwoLoads": f"{LOOP} {{ {each('Reg::LoadAlign(#, p + i * 64);', 'ab')} }}",
    "TwoStores": f"{LOOP} {{ Reg::StoreAlign(p + i * 64, a, all); Reg::StoreAlign(q + i * 64, b, all); }}",
    "HardwareLoop": f"{LOOP} {{ {ROW} }}",
    "SoftwareLoop": f"for (uint32_t i = 0; i < n; ++i) {{ {ROW} }}",
    "Fenced": f"{LOOP} {{ {ROW} Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>(); }}",
    "Long": f"{LOOP} {{ Reg::LoadAlign(a, p + i * 64); {'Reg::Add(a, a, e, all); ' * 80} }}",
    "Interleaved": f"{LOOP} {{ {each('Reg::LoadAlign(#, p + i * 64);')} {each('Reg::Add(#, #, e, all); ') * 20} }}",
    "ShortRows": f"{LOOP} {{ for (uint16_t j = 0; j < n / {TURNS}; ++j) {{ Reg::Add(a, e, e, all); }} }}",
    "EvenStride": f"{LOOP} {{ {STRIDED.format(8)} }}",
    "OddStride": f"{LOOP} {{ {STRIDED.format(9)} }}",
    "Empty": "for (uint16_t i = 0; i < n / 1000; ++i) { Reg::Add(a, e, e, all); }",
}
PARAMETERS = "__ubuf__ float* p, __ubuf__ float* q, uint16_t n"
START = "Reg::RegTensor<float> a, b, c, d, e; Reg::MaskReg all = Reg::CreateMask<float>(); "
START += each("Reg::Duplicate(#, 1.0f);", "abcde")
SOURCE = "\n".join(
    [
        PRELUDE,
        *(f"__simd_vf__ void {name}({PARAMETERS}) {{ {START}\n{body} }} // {name}." for name, body in BODIES.items()),
        "__global__ __vector__ void all() { LocalTensor<float> t(TPosition::VECCALC, 0, 32768);",
        "Duplicate(t, 1.0f, 32768); auto p = (__ubuf__ float*)t.GetPhyAddr();",
        *(f"asc_vf_call<{name}>(p, p + 16384, {TURNS});" for name in BODIES),
        "}",
    ]
)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return profile(write(tmp_path_factory.mktemp("functions"), SOURCE))


@pytest.fixture(scope="module")
def pace(result):
    """Cycles for each turn of a function's loop."""
    vfs = by_name(result["profile"]["vfs"])
    return {name: (vfs[name]["cycles"] - vfs["Empty"]["cycles"]) / TURNS for name in BODIES}


def test_four_independent_chains_beat_one(result, pace):
    vfs = by_name(result["profile"]["vfs"])
    assert vfs["OneChain"]["exec"] == vfs["FourChains"]["exec"] == 5 + 4 * TURNS
    assert pace["OneChain"] == pytest.approx(4 * pace["FourChains"], rel=0.05)


def test_two_adds_issue_together_and_two_reductions_do_not(pace):
    assert pace["TwoAdds"] == pytest.approx(1, abs=0.1)
    assert pace["TwoReductions"] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("name", "cycles"), [("TwoExps", 4), ("TwoIntegerAdds", 2), ("TwoLoads", 1), ("TwoStores", 2)])
def test_throughput_is_the_published_one(pace, name, cycles):
    assert pace[name] == pytest.approx(cycles, abs=0.1)


@pytest.mark.parametrize("name", ["SoftwareLoop", "Fenced"])
def test_only_a_plain_hardware_loop_overlaps_its_iterations(pace, name):
    assert pace["HardwareLoop"] == pytest.approx(2, abs=0.2)
    assert pace[name] > 10 * pace["HardwareLoop"]


def test_a_chain_longer_than_the_window_hides_the_next_iteration(pace):
    assert pace["Long"] > 1.5 * pace["Interleaved"]


def test_blocks_in_one_bank_group_take_turns(pace):
    assert (pace["EvenStride"], pace["OddStride"]) == pytest.approx((8, 2), abs=0.1)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("OneChain", "carried chain"),
        ("TwoReductions", "reductions"),
        ("TwoExps", "Exp/Div units"),
        ("TwoStores", "store port"),
        ("SoftwareLoop", "software loop"),
        ("Fenced", "barriers"),
        ("Long", "dependence chain"),
        ("ShortRows", "loop overhead"),
        ("EvenStride", "bank conflict"),
    ],
)
def test_the_reason_names_the_limit_and_its_line(result, name, limit):
    reason = by_name(result["breakdown"]["vfs"])[name]["reasons"][0]
    assert reason["limit"] == limit
    assert f"kernel.asc:{line_of(SOURCE, f'// {name}.')}" in reason["text"]
    assert reason["advice"]


def test_the_lines_add_up_to_the_functions(result):
    for key in ("exec", "loads", "stores", "cycles"):
        assert sum(line[key] for line in result["breakdown"]["lines"]) == sum(
            vf[key] for vf in result["profile"]["vfs"]
        )
    assert min(line["cycles"] for line in result["breakdown"]["lines"]) >= 0
