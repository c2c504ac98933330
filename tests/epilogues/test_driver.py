"""`run --epilogue`: the driver's kinds, the forms of a class, and bad calls."""

import ml_dtypes
import numpy as np
import pytest

HEADER = """
#include "kernel_operator.h"
using namespace AscendC;
using Shape4 = Shape<int64_t, int64_t, int64_t, int64_t>;
struct TileContext { int64_t groupIdx, prefixM, mOffset, nOffset, writeM, totalM, totalN, totalK; };

namespace demo {
template <typename Acc = float>
struct Copy {
    using L0CDataType = Acc;
    struct Params { GM_ADDR out; struct { Acc plus = 0; } inner; };
    LocalTensor<Acc> acc{TPosition::VECIN, 0, TOTAL_UB_SIZE / 4};
    GlobalTensor<Acc> out;
    Acc plus;
    int64_t n;

    __aicore__ void Init(const Params& params, int64_t baseM, int64_t baseN, Shape4& problem)
    {
        out.SetGlobalBuffer((__gm__ Acc*)params.out);
        plus = params.inner.plus;
        n = Get<1>(problem);
    }
    __aicore__ void operator()(const Shape4& tile, int64_t offset, int64_t flagId)
    {
        const int64_t curM = Get<0>(tile), curN = Get<1>(tile), halfM = (curM + 1) / 2, pitch = (curN + 7) / 8 * 8;
        const int64_t rows = GetSubBlockIdx() ? curM - halfM : halfM;
        for (int64_t row = 0; row < rows; ++row) {
            Adds(acc[row * pitch], acc[row * pitch], plus + (WRONG), curN);
        }
        PipeBarrier<PIPE_ALL>();
        const DataCopyExtParams span(rows, curN * 4, 0, (n - curN) * 4, 0);
        if (rows) DataCopyPad(out[offset + GetSubBlockIdx() * halfM * n], acc, span);
    }
};
}
using CopyInts = demo::Copy<int32_t>;

struct Grouped : demo::Copy<float> {
    template <typename Context>
    __aicore__ void operator()(const Shape4& tile, const Context& at)
    {
        Copy::operator()({at.writeM, Get<1>(tile), 1, 1}, (at.prefixM + at.mOffset) * at.totalN + at.nOffset, 0);
    }
};

struct Signalling : demo::Copy<float> {
    __aicore__ void operator()(const Shape4& tile, int64_t offset, int64_t flagId)
    {
        Copy::operator()(tile, offset, flagId);
        CrossCoreSetFlag<4, PIPE_MTE3>(flagId);
    }
};

struct NoParams { __aicore__ void operator()(const Shape4&, int64_t) {} };
template <typename T> struct NoDefault : demo::Copy<T> {};
"""
SIZES = "[sizes]\nm = 41\nn = 75\nbaseM = 16\nbaseN = 32\n"


@pytest.fixture
def case(tmp_path):
    def write(name="Copy", top="", args="", sizes=SIZES, out="float32", wrong="0", golden="out = acc"):
        (tmp_path / "my epilogue.h").write_text(HEADER)
        text = f"epilogue = '{name}'\ngolden = '{golden}'\ndefines = {{ WRONG = '{wrong}' }}\n{top}\n{sizes}\n"
        (tmp_path / "my epilogue.toml").write_text(f"{text}[args]\nout = '{out}[m, n] out'\n{args}")
        return tmp_path / "my epilogue.h"

    return write


@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "float8_e5m2", "hifloat8", "int8"])
def test_operand_types(run, case, dtype):
    name, out = ("CopyInts", "int32") if dtype == "int8" else ("Copy", "float32")
    result = run(case(name, args=f"matmulA = '{dtype}'", sizes=SIZES + "k = 141", out=out))
    assert (result.status, result.findings) == (0, {})


def test_groups_against_numpy(run, case, tmp_path):
    random = np.random.default_rng(0)
    a, b = (random.integers(-4, 5, shape).astype(ml_dtypes.bfloat16) for shape in ((40, 24), (4, 50, 24)))
    np.save(tmp_path / "a.npy", a), np.save(tmp_path / "b.npy", b)
    args = "matmulA = 'a.npy'\nmatmulB = 'b.npy'\ngroupList = [19, 0, 1, 20]\ninner_plus = 0.5"
    path = case(
        "Grouped", args=args, sizes="[sizes]\nn = 50\nk = 24\nbaseM = 16\nbaseN = 32", golden="acc + inner_plus"
    )
    assert run(path, f"--save=out={tmp_path}/out.npy").status == 0
    want = np.einsum("mk,mnk->mn", a.astype(float), b.astype(float)[[0] * 19 + [2] + [3] * 20]) + 0.5
    assert (np.load(tmp_path / "out.npy") == want).all()


@pytest.mark.parametrize("name, dtype, fill", [("Copy", "float8_e4m3fn", 1.5), ("Grouped", "float4_e2m1", 3)])
def test_block_scales(run, case, name, dtype, fill):
    outer = "groups, n" if name == "Grouped" else "n"
    args = f"""matmulA = '{dtype}[m, k] {fill}'\nmatmulB = '{dtype}[{outer}, k] 1'
        mxScaleA = 'float8_e8m0[m, k / 32] exp2(arange % 10)'\nmxScaleB = 'float8_e8m0[{outer}, k / 32] 0.5'"""
    path = case(name, "driver = 'mx'", args, SIZES + "k = 320", golden=f"out = acc == {fill} * 16 * 1023 ? acc : -1")
    assert run(path).status == 0


@pytest.mark.parametrize("name", ["Copy", "Signalling"])
def test_the_handshake_outlasts_its_flag_ids(run, case, name):
    result = run(case(name, "blocks = 1", sizes="[sizes]\nm = 99\nn = 8\nbaseM = 2\nbaseN = 16"))
    assert (result.status, result.findings) == (0, {})


@pytest.mark.parametrize(
    "name, wrong, phrase",
    [
        ("Copy", "GetSubBlockIdx() == 0", "only rows of the first AIV"),
        ("Copy", "curM < 16", "only tail tiles along M"),
        ("Copy", "curM < 16 || curN < 32", "only tail tiles"),
        ("Copy", "curN < 32 && GetSubBlockIdx()", "only rows of the second AIV, only tail tiles along N"),
        ("Copy", "row >= 5", "only from row 5 of an AIV's share, as if in its later stages"),
        ("Copy", "offset >= 64", "only tiles after each block's first"),
        ("Grouped", "offset >= 5 * n", "only groups after the first"),
    ],
)
def test_mismatches_in_tile_terms(run, case, name, wrong, phrase):
    message = run(case(name, wrong=wrong)).findings["golden-mismatch"]["message"]
    assert message.endswith(f" elements: {phrase}; each is 1 too large")


def test_a_starter_case_runs_as_it_is(run, case, tmp_path):
    path = case()
    path.with_suffix(".toml").unlink()
    first = run(path, "--epilogue=Copy<int32_t>", "-DWRONG=0")
    assert first.status == 2 and 'out = "int32[m, n] out"' in first.report["starter"]
    path.with_suffix(".toml").write_text(first.report["starter"])
    second = run(path, "-DWRONG=0", "--size=m=3", "--size=baseM=16", "--size=baseN=16")
    assert second.status == 0 and len(second.report["launches"]) > 3


@pytest.mark.parametrize(
    "settings, problem",
    [
        ({"top": "driver = 'grouped'"}, "takes a GM offset, which does not fit the grouped kernel"),
        ({"name": "Grouped", "top": "driver = 'plain'"}, "takes a TileContext"),
        ({"name": "NoParams"}, "has no public `Params`"),
    ],
)
def test_a_class_that_the_driver_cannot_call(run, case, settings, problem):
    result = run(case(**settings))
    assert result.status == 1 and problem in result.findings["epilogue-contract"]["message"]


@pytest.mark.parametrize(
    "text", [HEADER.encode("utf-16"), HEADER.replace("\n}\nusing", "\nusing").encode()], ids=["utf-16", "brace"]
)
def test_a_broken_header_is_blamed_in_its_own_file(run, case, text):
    path = case()
    path.write_bytes(text)
    result = run(path)
    assert result.status == 1 and result.findings["compile-error"]["file"] == str(path)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"name": "Cpy"}, "has no class `Cpy`"),
        ({"name": "NoDefault"}, "give its template arguments"),
        ({"name": "Copy<float>; int broken_out = 1; using X = Copy<float>"}, "is not a name"),
        ({"name": "Copy<float> /* >"}, "is not a name"),
        ({"name": "Copy<float>, Copy<int>"}, "is not a name"),
        ({"args": "inner_plus = '1; return'"}, "a formula has no `return`"),
        ({"args": '"out); int x = (0" = 1'}, "has no field"),
        ({"args": "matmulA = 'int8'"}, "expects an accumulator of float32"),
        ({"args": "matmulB = 'half[k, n] normal'"}, "K runs along the rows"),
        ({"top": "driver = 'mx'", "args": "matmulA = 'half'"}, "both fp8 or both fp4"),
        ({"name": "Grouped", "args": "groupList = [1, 2]"}, "must add up to m = 41"),
        ({"sizes": "[sizes]\nbaseM = 512\nbaseN = 512"}, "does not fit"),
        ({"sizes": "[sizes]\nbaseM = 16\nbaseN = 4096"}, "`baseN` of at most 4,080"),
        ({"sizes": "[sizes]\nbaseM = 0"}, "must be a whole number from 1"),
        ({"top": "arch = 'dav-2201'"}, "needs dav-3510"),
    ],
)
def test_bad_calls(run, case, settings, message):
    result = run(case(**settings))
    assert result.status == 2 and message in result.error


def test_a_number_that_is_left_out_needs_a_default(run, case):
    header = case()
    header.write_text(HEADER.replace("Acc plus = 0;", "Acc plus;"))
    assert "uninitialized" in run(header).findings
