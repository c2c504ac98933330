"""High-level calls, against Python's own maths."""

import math

import numpy as np
from vector_bench import Bench, Case, on_new

N = 70
SCRATCH = "c.ReinterpretCast<uint8_t>()"
PATTERN = "uint32_t shape[] = {5, 24}; Reduce%s<float, Pattern::Reduce::%s, true>(d, a, shape, true)"
MATHS = {
    **{name: getattr(math, name.lower()) for name in ("Log", "Log2", "Log10", "Sin", "Cos", "Tan", "Erf", "Erfc")},
    **{
        name: getattr(math, name.lower()) for name in ("Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Atanh")
    },
    "Sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "Silu": lambda x: x * (1 + math.tanh(x / 2)) / 2,
    "Gelu": lambda x: x * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
    "FasterGelu": lambda x: x * (1 + math.tanh(0.851 * x)) / 2,
    "Lgamma": math.lgamma,
    "Exp<float, 10>": math.exp,
}
EXACT = {
    "Floor": math.floor,
    "Ceil": math.ceil,
    "Round": round,
    "Trunc": math.trunc,
    "Frac": lambda x: math.modf(x)[0],
    "Sign": lambda x: (x > 0) - (x < 0),
}


def fractions(d, a, b, c):
    a[:] = np.abs(a) / 20 + 0.01


def specials(d, a, b, c):
    a[:3], b[::2], a[5:20] = [np.nan, np.inf, -np.inf], 0, 0


def each(function, count=N):
    return lambda d, a, b, c: [function(value) for value in a[:count].tolist()]


def grid(a):
    return np.float64(a[:120]).reshape(5, 24)


def slope_of_lgamma(x):
    return (math.lgamma(x + 1e-6) - math.lgamma(x - 1e-6)) / 2e-6


def quarters(d, a, b, c):
    a[:N] = np.arange(N) * 0.5 - 9.25


def gated(gate):
    return lambda d, a, b, c: [x * gate(y) for x, y in zip(a[:N].tolist(), b[:N].tolist(), strict=True)]


def small(d, a, b, c):
    a[:], b[:], c[::3] = a / 10, b / 10, 0


# The known answers that the authors of Philox publish, for ten rounds.
PHILOX_ZEROS = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
PHILOX_ONES = [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]
PHILOX = "PhiloxRandom<10>(d, {%s}, {%s}, %s)"

CASES = [
    on_new("uint32_t", PHILOX % ("~0u, ~0u", "~0u, ~0u, ~0u, ~0u", 3), lambda d, a, b, c: PHILOX_ONES[:3]),
    on_new("float", PHILOX % ("0, 0", "0", 4), lambda d, a, b, c: [word % 2**23 / 2**23 for word in PHILOX_ZEROS]),
    on_new(  # The second row's counter carries through all four words, to zero.
        "uint32_t",
        "PhiloxRandom<10>(a, {0, 0}, {~0u - 2, ~0u, ~0u, ~0u}, PhiloxRandomParams{12, 2, 4}); PipeBarrier<PIPE_ALL>();"
        "for (int i = 0; i < 4; ++i) d.SetValue(i, a.GetValue(4 + i)); Barrier()",
        lambda d, a, b, c: PHILOX_ZEROS,
    ),
    on_new("float", PHILOX % ("0, 0", "0", "PhiloxRandomParams{8, 2, 6}"), "bad-argument"),
    Case("float", f"Digamma(d, a, {N})", each(slope_of_lgamma), prepare=quarters, rtol=1e-5),
    Case("float", f"Swish(d, a, {N}, 2.0f)", each(lambda x: x * (1 + math.tanh(x)) / 2), prepare=small, rtol=1e-6),
    Case("float", f"FasterGeluV2(d, a, {N})", each(lambda x: x), prepare=lambda d, a, b, c: a.fill(3), rtol=1e-6),
    Case("float", f"SwiGLU(d, a, b, 1.0f, {N})", gated(MATHS["Silu"]), prepare=small, rtol=1e-6),
    Case("float", f"GeGLU(d, a, b, {SCRATCH}, {N})", gated(MATHS["Gelu"]), prepare=small, rtol=1e-6),
    Case("float", f"ReGlu(d, a, b, {N})", gated(lambda x: max(x, 0)), rtol=1e-6),
    on_new("float", f"Hypot(d, a, b, {N})", lambda d, a, b, c: np.abs(a + 1j * np.float64(b))[:N], rtol=1e-6),
    on_new(
        "float float float uint8_t",
        f"Where(d, a, 7.0f, c.ReinterpretCast<bool>(), {N})",
        lambda d, a, b, c: np.where(c[:N], a[:N], 7),
        prepare=small,
    ),
    Case("float", "CumSum(d, b, a, {5, 24})", lambda d, a, b, c: (grid(a) @ np.tri(24).T).ravel(), rtol=1e-6),
    Case(
        "float",
        "static constexpr CumSumConfig down{false, false, true}; CumSum<float, down>(b, d, a, {5, 24})",
        lambda d, a, b, c: grid(a).sum(0),
        rtol=1e-6,
    ),
    *(Case("float", f"{name}(d, a, {N})", each(f), prepare=fractions, rtol=2e-7) for name, f in MATHS.items()),
    *(Case("float", f"{name}(d, a, {SCRATCH}, {N})", each(f), rtol=1e-30) for name, f in EXACT.items()),
    Case(
        "float",
        "Abs(a, a, 2048); Adds(a, a, 1.0f, 2048); Acosh(d, a)",
        each(lambda x: math.acosh(np.float32(abs(x)) + 1), None),
        rtol=2e-7,
    ),
    Case(
        "float", f"Power(d, a, b, {N})", lambda d, a, b, c: list(map(math.pow, a[:N], b)), prepare=fractions, rtol=2e-7
    ),
    Case("half", f"Power(d, (half)2, a, {N})", each(lambda x: 2**x)),
    Case("int32_t", f"Power(d, a, 3, {N})", lambda d, a, b, c: (a * a * a)[:N]),
    Case("float", f"Fmod(d, a, b, {N})", lambda d, a, b, c: list(map(math.fmod, a[:N], b))),
    Case("int16_t", f"Xor(d, a, b, {N})", lambda d, a, b, c: (a ^ b)[:N]),
    Case(
        "float", f"ClampMax(b, a, 1.0f, {N}); ClampMin(d, b, {SCRATCH}, -2.0f, {N})", each(lambda x: max(-2, min(x, 1)))
    ),
    Case("int32_t", f"ArithProgression(d, -7, 3, {N})", lambda d, a, b, c: range(-7, 3 * N - 7, 3)),
    Case("half", f"Arange(d, (half)1, (half)0.5, {N})", lambda d, a, b, c: [1 + n / 2 for n in range(N)]),
    on_new("uint8_t float", f"IsNan(d.ReinterpretCast<bool>(), a, {N})", each(math.isnan), prepare=specials),
    on_new("float", f"IsInf(d, a, {N})", each(math.isinf), prepare=specials),
    on_new("half", f"IsFinite(d, a, {N})", each(math.isfinite), prepare=specials),
    on_new("uint8_t float", f"LogicalNot(d.ReinterpretCast<bool>(), a, {N})", each(lambda x: not x), prepare=specials),
    *(
        on_new(
            "uint8_t float",
            f"Logical{name}(d.ReinterpretCast<bool>(), a, b, {N})",
            lambda d, a, b, c, f=f: f(a != 0, b != 0)[:N],
            prepare=specials,
        )
        for name, f in {"And": np.minimum, "Or": np.maximum, "Xor": np.not_equal}.items()
    ),
    *(
        Case(
            "float",
            PATTERN % (name, pattern),
            lambda d, a, b, c, n=name, x=axis: getattr(grid(a), n.lower())(x),
            rtol=2e-7,
        )
        for name in ("Sum", "Mean", "Prod", "Max", "Min")
        for axis, pattern in enumerate(("RA", "AR"))
    ),
    Case("float", "Sum(d, a, {5, 24, 19})", lambda d, a, b, c: [math.fsum(row[:19]) for row in grid(a)]),
    Case("float", "Mean(d, a, {5, 24, 19})", lambda d, a, b, c: [math.fsum(row[:19]) / 19 for row in grid(a)]),
    Case(
        "half",
        "uint32_t to[] = {4, 9}, from[] = {4, 1}; BroadCast<half, 2, 1>(d, a, to, from)",
        lambda d, a, b, c: a[:4].repeat(9),
    ),
    on_new(
        "float",
        "uint32_t to[] = {2, 3, 5}, from[] = {2, 1, 5}; BroadcastTiling t;"
        "GetBroadcastTilingInfo<float>(3, to, from, false, t); Broadcast(d, a, to, from, &t)",
        lambda d, a, b, c: np.r_[np.tile(a[:5], 3), np.tile(a[5:10], 3)],
    ),
    on_new("half", f"Fma(d, a, b, c, {N})", lambda d, a, b, c: (np.float64(a) * b + c)[:N]),
    on_new("float", f"Clamp(d, a, b, 99.0f, {N})", lambda d, a, b, c: np.maximum(a, b)[:N]),
    on_new("int32_t", f"Sort(d, a, {N})", lambda d, a, b, c: sorted(a[:N])),
    on_new(
        "uint32_t int8_t",
        "static constexpr SortConfig down{SortType::RADIX_SORT, true}; Sort<int8_t, false, down>(b, d, a, 500)",
        lambda d, a, b, c: sorted(range(500), key=lambda n: -int(a[n])),
    ),
]


BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
