"""The compiler's own vector instructions on dav-2201, against NumPy."""

import numpy as np
from vector_bench import Bench, on_old

D, A, B = (f"{name}.GetPhyAddr()" for name in "dab")


def case(types, code, expect, **more):
    """`code` sees `d`, `a` and `b` as the pointers D, A and B."""
    pointers = zip("DAB", (types.split() * 3)[:1] + types.split()[-1:] * 2, (D, A, B), strict=True)
    start = "".join(f"auto {name} = (__ubuf__ {type}*){address}; " for name, type, address in pointers)
    return on_old(types, start + code, expect, **more)


CASES = [
    case("float", "vsub(D, A, B, 2, 1, 1, 1, 8, 8, 0)", lambda d, a, b, c: a[:128] - np.tile(b[:64], 2)),
    case("half", "set_vector_mask(0, 7); vabs(D, A, 1, 1, 1, 8, 8)", lambda d, a, b, c: abs(a[:3])),
    case(
        "float",
        "set_mask_count(); set_vector_mask(0, 70); vmuls(D, A, 2, 1, 1, 1, 8, 8); set_mask_norm()",
        lambda d, a, b, c: 2 * a[:70],
    ),
    case("int16_t", "vshr(D, A, 3, 1, 1, 1, 8, 8, false)", lambda d, a, b, c: a[:128] >> 3),
    case("float", "vector_dup(D, 5, 2, 1, 1, 8, 0)", lambda d, a, b, c: [5] * 128),
    case("uint32_t", "vbrcb(D, A, 1, 8, 1)", lambda d, a, b, c: a[:8].repeat(8)),
    case("int32_t float", "vconv_f322s32f(D, A, 1, 1, 1, 8, 8)", lambda d, a, b, c: np.floor(a[:64])),
    case("float half", "vconv_f162f32(D, A, 2, 1, 1, 8, 4)", lambda d, a, b, c: a[:128]),
    case(
        "uint8_t float",
        "vcmpvs_lt(D, A, 1, 4, 1, 1, 8, 8)",
        lambda d, a, b, c: np.packbits(a[:256] < 1, bitorder="little"),
    ),
    case("float", "vcmax(D, A, 3, 1, 1, 8, ONLY_VALUE)", lambda d, a, b, c: a[:192].reshape(3, 64).max(1)),
    case("float", "vcgmin(D, A, 1, 1, 1, 8)", lambda d, a, b, c: a[:64].reshape(8, 8).min(1)),
    case("float", "set_vector_mask(0, 3); vcadd(D, A, 1, 1, 1, 8, 0)", lambda d, a, b, c: [a[0] + a[1]]),
    case("float", "vadd(D + 1, A, B, 1, 1, 1, 1, 8, 8, 8)", "misaligned"),
    case("float", "vexp(D, A, 33, 1, 1, 8, 0)", "out-of-bounds"),
    case("float", "vexp(D, A, 2, 1, 1, 8, 256)", "unsupported"),
]
BENCH = Bench(CASES)


@BENCH.each
def test_call(number, chip, tmp_path_factory):
    BENCH.check(number, chip, tmp_path_factory)
