"""Seeded random programs: lanes against one thread at a time, and races against a search of all pairs."""

import itertools
import random

import numpy as np
import pytest
from thread_kernels import ThreadKernels

SEEDS = range(8)
INTEGERS = ("int", "unsigned", "int64_t", "uint64_t", "int8_t", "uint16_t")
REALS = ("float", "half", "bfloat16_t")
HELPERS = """
struct Pair { int first; int64_t second; };
__aicore__ inline int Climb(int from, int& steps) {
    for (int i = 0; i < 4; ++i) {
        if ((from + i) % 5 == 0) return i;
        ++steps;
    }
    return -from;
}
"""


class RandomKernel:
    """Each thread has a variable of each type, an array and a struct, and at the end stores them all."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.loops = 0

    def integer(self, depth=2):
        choose = self.random.choice
        if not depth:
            return choose([*(f"v_{type}" for type in INTEGERS), "t", "n", "3", "-7", "x[t]", "pair.second", "*aim"])
        a, b, type = self.integer(depth - 1), self.integer(depth - 1), choose(INTEGERS)
        return choose(
            [
                f"({a} {choose('+-*&|^')} {b})",
                f"({a} {choose('/%')} ({b} | 2))",
                f"({a} {choose(['<<', '>>'])} ({b} & 7))",
                f"({self.test(depth - 1)} ? {a} : {b})",
                f"{type}({a})",
                f"{type}({self.real(depth - 1)})",
                f"own[{a} & 3]",
                f"x[{a} & 63]",
            ]
        )

    def real(self, depth=2):
        choose = self.random.choice
        if not depth:
            return choose([*(f"float(v_{type})" for type in REALS), "1.7f", "float(t)"])
        a, b, type = self.real(depth - 1), self.real(depth - 1), choose(REALS)
        return choose([f"float({type}({a}) {choose('+-*/')} {type}({b}))", f"float({type}({self.integer(depth - 1)}))"])

    def test(self, depth=1):
        a, b, choose = self.integer(depth), self.integer(depth), self.random.choice
        return choose([f"({a} < {b})", f"(({a} & 3) == 1)", f"({a} % 3 {choose(['&&', '||'])} {b} > 4)", "(n > 2)"])

    def block(self, depth, in_loop):
        return "{ " + "\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3))) + " }"

    def statement(self, depth, in_loop):
        choose = self.random.choice
        if not depth or self.random.random() < 0.35:
            return choose(
                [
                    f"v_{choose(INTEGERS)} {choose(['=', '+=', '^='])} {self.integer()};",
                    f"v_{choose(REALS)} = {self.real()};",
                    f"own[{self.integer(1)} & 3] += {self.integer(1)};",
                    f"v_int = Climb({self.integer(1)}, pair.first);",
                    f"aim = {self.test()} ? &v_int : own + ({self.integer(1)} & 3);",
                    f"*aim += {self.integer(1)};",
                    f"pair = Pair{{int({self.integer(1)}), pair.first}};",
                    f"v_unsigned += asc_ballot({self.test()}) + asc_reduce_add(v_int);",
                    f"v_int ^= asc_atomic_add(y + 1000 + ({self.integer(1)} & 3), t);",
                    f"if ({self.test()}) {choose(['break', 'continue']) if in_loop else 'v_int++'};",
                    f"if ({self.test()} && t % 7 == 3) return;",
                ]
            )
        self.loops += 1
        i, count = f"i{self.loops}", f"int({self.integer(1)} & 3)"
        kind = choose(["if", "else", "for", "do", "switch"])
        first, second = (self.block(depth - 1, in_loop or kind in ("for", "do")) for _ in range(2))
        return {
            "if": f"if ({self.test()}) {first}",
            "else": f"if ({self.test()}) {first} else {second}",
            "for": f"for (int {i} = {count}; {i} < 4; ++{i}) {{ {first} v_int += {i}; }}",
            "do": f"{{ int {i} = {count}; do {first} while ({i}-- > 0); }}",
            "switch": f"switch ({count}) {{ case 0: {first} case 2: {second} break; default: v_int--; }}",
        }[kind]

    def source(self, name):
        types = (*INTEGERS, *REALS)
        starts = " ".join(f"{type} v_{type} = x[t] - {place};" for place, type in enumerate(types))
        body = "\n".join(self.statement(3, False) for _ in range(5))
        reals = [f"v_{type} != v_{type} ? 0 : __float_as_int(float(v_{type}))" for type in REALS]
        values = [*(f"v_{type}" for type in INTEGERS), *reals, "v_int64_t >> 32", "pair.first", "pair.second"]
        stores = " ".join(
            f"y[20 * t + {at}] = {each};" for at, each in enumerate([*values, "own[0]", "own[1] ^ own[3]"])
        )
        objects = "int own[4] = {1, t, 3, 4}; Pair pair{t, 2}; int* aim = own;"
        return f"THREADS({name}) {{ {starts} {objects}\n{body}\n{stores} }}\n"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    text = HELPERS + "".join(RandomKernel(seed).source(f"random{seed}") for seed in SEEDS)
    return ThreadKernels(tmp_path_factory.mktemp("random"), text)


@pytest.mark.parametrize("seed", SEEDS)
def test_lanes_compute_what_single_threads_do(programs, seed):
    x = np.random.default_rng(seed).integers(-50, 50, 1024).astype(np.int32)
    assert programs.clean(f"random{seed}", seed % 5, x, size=1024, threads=40).any()


# For each step and thread, `x` holds what to do and to which element. A step may end in a barrier.
SCRIPTED = """
THREADS(scripted) {
    int sum = 0;
    for (int step = 0; step < 6; ++step) {
        int order = x[step * 8 + g], what = order / 100, place = order % 100;
        if (what == 1) sum += y[place];
        if (what == 2) y[place] = 1000 + step * 8 + g;
        if (what == 3) asc_atomic_add(y + place, 1);
        if (n >> step & 1) asc_syncthreads();
    }
}
"""


def has_race(what, place, barriers):
    """Two blocks of four threads."""
    accesses = [(step, thread) for step in range(6) for thread in range(8) if what[step, thread]]
    for one, other in itertools.combinations(accesses, 2):
        commute = what[one] == what[other] != 2
        is_ordered = one[1] // 4 == other[1] // 4 and any(barriers >> step & 1 for step in range(one[0], other[0]))
        if one[1] != other[1] and place[one] == place[other] and not commute and not is_ordered:
            return True
    return False


def test_races_are_those_that_a_search_of_all_pairs_finds(tmp_path):
    kernels, generator, verdicts = ThreadKernels(tmp_path, SCRIPTED), np.random.default_rng(0), []
    for _ in range(48):
        what = generator.choice(4, (6, 8), p=[0.72, 0.22, 0.03, 0.03])
        place = generator.integers(0, 3, (6, 8)) + 3 * (np.arange(8) // 4) * (generator.random((6, 8)) < 0.97)
        barriers = int(generator.integers(64) | generator.integers(64))
        verdicts.append(has_race(what, place, barriers))
        for reference in (False, True):
            script, y = (100 * what + place).astype(np.int32), np.zeros(8, np.int32)
            launched = kernels.program.launch(
                "scripted", script, y, barriers, blocks=2, threads=4, check=False, reference=reference
            )
            assert [f.rule for f in launched.findings] == ["thread-race"] * verdicts[-1], (what, place, barriers)
    assert 0.15 < np.mean(verdicts) < 0.85
