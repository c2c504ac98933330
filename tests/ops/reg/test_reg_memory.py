"""Each way of loading and storing registers, against NumPy."""

import numpy as np
import pytest
from vf_support import FILLER, SIZE, Bench

BENCH = Bench()
CASES = []
DATA = np.random.default_rng(0).integers(0, 256, SIZE, np.uint8)
U8, U16, U32, U64 = (DATA.view(f"u{size}") for size in (1, 2, 4, 8))
BITS = np.unpackbits(DATA[4096:4128], bitorder="little") > 0  # the mask `m`


def case(body, *writes):
    """`writes` are (byte offset, values) or (byte offset, values, which of them). The rest of `out` must not change."""
    expected = np.full(SIZE, FILLER, np.uint8)
    for offset, values, *chosen in writes:
        target = expected[offset : offset + values.nbytes].view(values.dtype)
        np.copyto(target, values.reshape(-1), where=chosen[0] if chosen else True)
    start = """
        RegTensor<uint8_t> a8, b8; RegTensor<uint16_t> a16, b16; RegTensor<uint32_t> a32, b32;
        RegTensor<uint64_t> a64; RegTensor<uint64_t, RegTraitNumTwo> pair; UnalignReg u, v; AddrReg r;
        auto in8 = in; auto in16 = AT(uint16_t, in, 0); auto in32 = AT(uint32_t, in, 0);
        auto in64 = AT(uint64_t, in, 0);
        auto out8 = out; auto out16 = AT(uint16_t, out, 0); auto out32 = AT(uint32_t, out, 0);
        auto out64 = AT(uint64_t, out, 0);
        MaskReg all = CreateMask<uint8_t>(), m, k; LoadAlign(m, in + 4096);
    """
    CASES.append(pytest.param(BENCH.add(start + body), expected, id=body))


def packed(bits):
    return np.packbits(bits, bitorder="little")


for dist, bits, first, values in [
    ("NORM", 16, 16, U16[16:144]),
    ("BRC_B8", 8, 3, np.full(256, U8[3])),
    ("BRC_B16", 16, 3, np.full(128, U16[3])),
    ("BRC_B32", 32, 3, np.full(64, U32[3])),
    ("US_B8", 8, 32, U8[32:160].repeat(2)),
    ("US_B16", 16, 0, U16[:64].repeat(2)),
    ("DS_B8", 8, 0, U8[:512:2]),
    ("DS_B16", 16, 0, U16[:256:2]),
    ("UNPACK_B8", 8, 0, U8[:128].astype(np.uint16)),
    ("UNPACK_B16", 16, 0, U16[:64].astype(np.uint32)),
    ("UNPACK_B32", 32, 0, U32[:32].astype(np.uint64)),
    ("UNPACK4_B8", 8, 0, U8[:64].astype(np.uint32)),
    ("BLK", 32, 8, np.tile(U32[8:16], 8)),
    ("E2B_B16", 16, 8, U16[8:16].repeat(16)),
    ("E2B_B32", 32, 8, U32[8:16].repeat(8)),
]:
    load = f"LoadAlign<uint{bits}_t, LoadDist::DIST_{dist}>(a{bits}, in{bits} + {first});"
    case(f"{load} StoreAlign(out{bits}, a{bits}, all);", (0, values))

for bits, values in ((8, U8), (16, U16), (32, U32)):
    T, a, b, lanes = f"uint{bits}_t", f"a{bits}", f"b{bits}", 2048 // bits
    source, target, active = f"in{bits}", f"out{bits}", BITS[:: bits // 8]
    both = f"StoreAlign({target}, {a}, all); DataCopy({target} + {lanes}, {b}, all);"
    apart = values[: 2 * lanes].reshape(-1, 2).T.copy()
    case(f"DataCopy<{T}, LoadDist::DIST_DINTLV_B{bits}>({a}, {b}, {source}); {both}", (0, apart))
    loads = f"LoadAlign({a}, {source}); DataCopy({b}, {source} + {lanes});"
    together = values[: 2 * lanes].reshape(2, -1).T.copy()
    case(f"{loads} StoreAlign<{T}, StoreDist::DIST_INTLV_B{bits}>({target}, {a}, {b}, m);", (0, together))
    case(f"{loads} StoreAlign({target}, {a}, m);", (0, values[:lanes], active))
    first = f"StoreAlign<{T}, StoreDist::DIST_FIRST_ELEMENT_B{bits}>({target} + 3, {a}, k);"
    case(f"{loads} k = CreateMask<{T}, MaskPattern::ALLF>(); {first}", (3 * bits // 8, values[:1]))

for dist, bits, values, active in [
    ("NORM_B8", 32, U8[:256], BITS),
    ("PACK_B16", 16, U16[:128].astype(np.uint8), BITS[::2]),
    ("PACK_B32", 32, U32[:64].astype(np.uint16), BITS[::4]),
    ("PACK_B64", 64, U64[:32].astype(np.uint32), BITS[::8]),
    ("PACK4_B32", 32, U32[:64].astype(np.uint8), BITS[::4]),
]:
    store = f"StoreAlign<uint{bits}_t, StoreDist::DIST_{dist}>(out{bits}, a{bits}, m);"
    case(f"LoadAlign(a{bits}, in{bits}); {store}", (0, values, active))
case("LoadAlign(a64, in64); StoreAlign(out64, a64, m);", (0, U64[:32], BITS[::8]))
case("LoadAlign(pair, in64); StoreAlign(out64, pair, m);", (0, U64[:64], BITS[::4]))
case(
    "k = CreateMask<half, MaskPattern::M3>(); LoadAlign(a16, in16); StoreAlign(out16, a16, k);",
    (0, U16[:128], np.arange(128) % 3 == 0),
)

# Moving pointers.

THRICE = "for (uint16_t i = 0; i < 3; ++i)"
case(
    f"in32 += 128; {THRICE} {{ LoadAlign<uint32_t, UPDATE>(a32, in32, -64);"
    "StoreAlign<uint32_t, UPDATE>(out32, a32, 72, all); }",
    *[(288 * i, U32[128 - 64 * i :][:64]) for i in range(3)],
)
case(
    f"{THRICE} {{ LoadAlign<uint64_t, UPDATE>(pair, in64, 64); DataCopy<uint64_t, UPDATE>(out64, pair, 64, all); }}",
    (0, U64[:192]),
)
case(
    f"{THRICE} {{ LoadAlign<uint32_t, UPDATE, LoadDist::DIST_DINTLV_B32>(a32, b32, in32, 128);"
    "r = CreateAddrReg<uint32_t>(i, 128); StoreAlign<uint32_t, StoreDist::DIST_INTLV_B32>(out32, b32, a32, r, all); }",
    (0, U32[:384].reshape(-1, 2)[:, ::-1].copy()),
)
case(
    f"{THRICE} for (uint16_t j = 0; j < 2; ++j) {{ LoadAlign(a16, in16, CreateAddrReg<half>(i, 128, j, 384));"
    "StoreAlign(out16, a16, CreateAddrReg<half>(0, 9, 0, 9, i, 256, j, 128), all); }",
    (0, U16[:768].reshape(2, 3, 128).swapaxes(0, 1).copy()),
)

# Blocks.

BLOCKS, COPY = U32.reshape(-1, 8), "uint32_t, DataCopyMode::DATA_BLOCK_COPY"
case(f"LoadAlign<{COPY}>(a32, in32, 3, all); StoreAlign(out32, a32, all);", (0, BLOCKS[:24:3].copy()))
case(
    f"uint32_t n = 9; k = UpdateMask<float>(n); LoadAlign<{COPY}>(a32, in32, 200, k); StoreAlign(out32, a32, all);",
    (0, np.concatenate([BLOCKS[[0, 200]], np.zeros((6, 8), np.uint32)])),
)
case(
    f"{THRICE} {{ LoadAlign<{COPY}, UPDATE>(a32, in32, 1, 8, all);"
    f"StoreAlign<{COPY}, UPDATE>(out32, a32, 3, 1, all); }}",
    (0, BLOCKS[:24].reshape(3, 8, 8).swapaxes(0, 1).copy()),
)
case(
    f"LoadAlign<{COPY}, PostLiteral::POST_MODE_NORMAL>(a32, in32, 1, 2, all); StoreAlign<{COPY}>(out32, a32, 2, m);",
    *[(64 * block, BLOCKS[2 + block], BITS[32 * block :][:32:4]) for block in range(8)],
)

# Masks.

ALL_BITS = np.unpackbits(DATA, bitorder="little")
case("LoadAlign<uint8_t, MaskDist::DIST_US>(k, in + 16); StoreAlign(out, k);", (0, packed(ALL_BITS[128:256].repeat(2))))
case("DataCopy<uint8_t, MaskDist::DIST_DS>(k, in); DataCopy(out, k);", (0, packed(ALL_BITS[:512:2])))
case("StoreAlign<uint8_t, MaskDist::DIST_PACK>(out + 16, m);", (16, packed(BITS[::2])))
case(
    f"{THRICE} {{ LoadAlign<uint32_t, UPDATE>(k, in32, 32); StoreAlign<uint16_t, UPDATE>(out16, k, 32); }}",
    (0, U8[:96]),
)
case(f"{THRICE} {{ r = CreateAddrReg<float>(i, 8); LoadAlign(k, in32, r); StoreAlign(out32, k, r); }}", (0, U8[:96]))
case(f"{THRICE} StoreUnAlign(out32, m, u); StoreUnAlignPost(out32, u, 0);", (0, np.tile(packed(BITS[::4]), 3)))
case("StoreUnAlign(out16, m, u); StoreUnAlignPost(out16, u, 0);", (0, packed(BITS[::2])))

# Unaligned.

case("Load(a16, in16 + 3); Store(out16 + 5, a16); Store(out16 + 201, a16, 7);", (10, U16[3:131]), (402, U16[3:10]))
for load, store in (("LoadUnAlign", "StoreUnAlign"), ("DataCopyUnAlign", "DataCopyUnAlign")):
    for register, bits, values, count in (("a8", 8, U8, 201), ("a32", 32, U32, 3), ("pair", 64, U64, 45)):
        case(
            f"in{bits} += 1; out{bits} += 2; {load}Pre(u, in{bits}); {THRICE} {{"
            f"{load}({register}, u, in{bits}, {count}); {store}(out{bits}, {register}, v, {count}); }}"
            f"{store}Post(out{bits}, v, 0);",
            (bits // 4, values[1 : 1 + 3 * count]),
        )
case(
    f"in32 += 1; out32 += 3; {THRICE} {{ r = CreateAddrReg<float>(i, 50); LoadUnAlignPre(u, in32, r);"
    "LoadUnAlign(a32, u, in32, r, 0); StoreUnAlign(out32, a32, v, r); } StoreUnAlignPost(out32, v, r);",
    (12, U32[1:151]),
)
case(
    f"LoadUnAlignPre(u, in32 + 1); {THRICE} {{"
    "LoadUnAlign(a32, u, in32 + 1 + 21 * i); StoreUnAlign(out32, a32, v, 21); } StoreUnAlignPost(out32, v, 0);",
    (0, U32[1:64]),
)
case("RegTensor<double> x; LoadAlign(x, AT(double, in, 0)); StoreAlign(AT(double, out, 0), x, all);", (0, U64[:32]))
case("LoadUnAlignPre(u, in + 7); LoadUnAlign(a8, u, in + 7); StoreAlign(out, a8, all);", (0, U8[7:263]))
case(
    f"Reg::ClearSpr<SpecialPurposeReg::AR>(); {THRICE} {{ LoadAlign(a16, in16 + 128 * i);"
    "Squeeze<uint16_t, Reg::GatherMaskMode::STORE_REG>(b16, a16, m); StoreUnAlign(out16, b16, u); }"
    "StoreUnAlignPost(out16, u);",
    (0, U16[:384].reshape(3, -1)[:, BITS[::2]].copy()),
)

# By index.


def indices(bits):
    """Three times each lane's number."""
    return f"Arange((RegTensor<int{bits}_t>&)b{bits}, 0); Muls(b{bits}, b{bits}, 3, all);"


def spread(values, active):
    return [(3 * lane * values.itemsize, values[lane : lane + 1]) for lane in np.flatnonzero(active)]


for prefix in ("", "DataCopy"):
    case(f"{indices(32)} {prefix}Gather(a32, in32, b32, m); StoreAlign(out32, a32, all);", (0, U32[:192:3] * BITS[::4]))
    case(f"{indices(32)} LoadAlign(a32, in32); {prefix}Scatter(out32, a32, b32, m);", *spread(U32, BITS[::4]))
    case(
        f"{indices(32)} Muls(b32, b32, 32, all); {prefix}GatherB(a8, in, b32, m); StoreAlign(out, a8, all);",
        (0, BLOCKS[:24:3] * BITS[:32:4, None]),
    )
case(f"{indices(16)} Gather(a16, in, b16, all); StoreAlign(out16, a16, all);", (0, U8[:384:3].astype(np.uint16)))
case(f"{indices(32)} Gather(a64, in64, b32, m); StoreAlign(out64, a64, all);", (0, U64[:96:3] * BITS[::8]))
case(f"{indices(32)} Gather(pair, in64, b32, m); StoreAlign(out64, pair, all);", (0, U64[:192:3] * BITS[::4]))
case(f"{indices(16)} LoadAlign(a8, in); Scatter(out, a8, b16, m);", *spread(U8[:256:2], BITS[::2]))
case(f"{indices(32)} UnPack(pair, b32); LoadAlign(a64, in64); Scatter(out64, a64, pair, m);", *spread(U64, BITS[::8]))

# Scalar code.

case(
    "LoadAlign(a32, in32); StoreAlign(out32, a32, all); BARRIER(VEC_STORE, SCALAR_LOAD);"
    "out32[100] = out32[5] + in32[6];"
    "BARRIER(SCALAR_STORE, VEC_LOAD); LoadAlign<uint32_t, LoadDist::DIST_BRC_B32>(b32, out32 + 100);"
    "StoreAlign(out32 + 128, b32, all);",
    (0, U32[:64]),
    (400, U32[5:6] + U32[6:7]),
    (512, (U32[5:6] + U32[6:7]).repeat(64)),
)


@pytest.mark.parametrize(("kernel", "expected"), CASES)
def test_transfer(tmp_path_factory, kernel, expected):
    out, findings = BENCH.run(tmp_path_factory.getbasetemp(), kernel, DATA)
    assert findings == []
    np.testing.assert_array_equal(out, expected)
