"""Pruning and launch rewriting on bad input: a finding or C++ text, and nothing else."""

import random
import re
from pathlib import Path

import pytest

from ascinterp.host.launches import kernel_name
from ascinterp.host.rewrite import extract_host_code
from ascinterp.host.stop import Stop

MARKED = re.sub(
    r"__(global|vector|aicore|host|gm)__",
    r'__asc_mark("\1")',
    re.sub(r"(?m)^#.*|//.*", "", (Path(__file__).parent / "programs" / "language.asc").read_text()),
)
PIECES = re.findall(r'__asc_mark\("\w+"\)|\w+|<<<|::|\n|\S', MARKED)
SPARE = [*PIECES, "operator", "typedef", "catch", "union", '"', "'", "\\", 'R"(', '\n# 7 "x.h" 1 3\n', "\n#", "\udcff"]


def mutate(rng):
    pieces = list(PIECES)
    for _ in range(rng.choice((1, 3, 30))):
        at = rng.randrange(len(pieces))
        # Mostly keep the brackets, so that the later stages are reached.
        if pieces[at] not in "()[]{}" or rng.random() < 0.02:
            new = [piece for piece in rng.choices(SPARE, k=rng.randrange(4)) if piece not in "()[]{}"]
            pieces[at : at + 1] = new
    return rng.choice((" ", "")).join(f"{piece} " if piece[-1].isalnum() else piece for piece in pieces)


@pytest.mark.parametrize("seed", range(4))
def test_mutated_programs(seed):
    rng = random.Random(seed)
    rewritten = 0
    for _ in range(40):
        text = mutate(rng)
        try:
            code = extract_host_code(text, "demo.asc")
        except Stop as stop:
            assert stop.finding.rule == "compile-error"
            continue
        if code.sites:
            rewritten += 1
            assert code.text.count("\n") == text.count("\n")
    assert rewritten > 10


@pytest.mark.parametrize(
    "body", ["k<<<1>>>;", "k<<<>>>();", "<<<1>>>();", "k<<<1>>();", "k<<<k<<<1>>>()>>>();", "a > <<<1>>>();"]
)
def test_broken_launches(body):
    with pytest.raises(Stop) as stop:
        extract_host_code(f"int main() {{\n{body} }}", "demo.asc")
    assert (stop.value.finding.rule, stop.value.finding.line) == ("compile-error", 2)


@pytest.mark.parametrize("text", ["struct a {" * 5000, "int x = " + "(" * 5000, " " * 9_000_000])
def test_limits(text):
    with pytest.raises(Stop) as stop:
        extract_host_code(text, "demo.asc")
    assert stop.value.finding.rule == "limit"


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        ("add", "add"),
        ("void ns::add<float, 8u>(float*, void (*)(int))", "ns::add<float, 8u>"),
        ("(anonymous namespace)::k<(Mode)1, Box<ascinterp::Float16<10> > >()", "k<(Mode)1, Box<half>>"),
    ],
)
def test_kernel_names(tag, name):
    assert kernel_name(f"{tag}::__ascinterp_tag") == name
