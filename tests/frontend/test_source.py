"""Finding kernels, and reading files as people save them."""

import os
import random
import resource
import subprocess
import sys

import numpy as np
import pytest

import ascinterp
from ascinterp.findings.text import render
from ascinterp.frontend import Options, Source
from ascinterp.frontend.text import blank_launches, header_parts
from ascinterp.lexer import without_comments
from ascinterp.lint_rules import lint_source

KERNELS = """
namespace ops {
template <typename T, int value = 3> __global__ __vector__ void fill(__gm__ T* out) { out[0] = value; }
}
template <int value> __global__ __vector__ void launched(__gm__ int* out) { *out = value; }
// 中文注释
extern "C" __global__ __aicore__ void plain(GM_ADDR out) { for (*out = 0; *out < 9;) ++*out; }
void host() { launched<8><<<1, nullptr, nullptr>>>(nullptr); }
"""


def first(path, kernel):
    out = np.zeros(1, np.int32)
    ascinterp.load(path).launch(kernel, out)
    return out[0]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "k.asc").write_text(KERNELS, encoding="utf-8")
    return tmp_path / "k.asc"


def test_kernels_are_listed_and_instantiated_on_demand(path):
    assert ascinterp.load(path).kernels == ["ops::fill", "launched", "plain"]
    names = ("ops::fill<int, -5>", "fill<int>", "launched", "launched<(1 + 1)>", "plain")
    assert [first(path, name) for name in names] == [-5, 3, 8, 2, 9]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("plian", "did you mean `plain`"),
        ("fill", "is a template"),
        ("plain<1>", "not a template"),
        ("fill<1>", "cannot instantiate"),
        ("fill<int>; int x = 1", "is not a name"),
        ("fill<int\n#include <x>>", "is not a name"),
    ],
)
def test_a_bad_name_gets_a_message(path, name, message):
    with pytest.raises(ascinterp.UsageError, match=message):
        first(path, name)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("gbk", "\n"), ("utf-8", "\r")])
def test_as_people_save_it(tmp_path, encoding, newline):
    path = tmp_path / "my kernels 核.asc"
    path.write_bytes(KERNELS.replace("\n", newline).encode(encoding))
    assert (first(path, "plain"), first(path, "launched")) == (9, 8)


def test_utf16_is_named_as_the_cause(tmp_path):
    (tmp_path / "k.asc").write_bytes(KERNELS.encode("utf-16"))
    with pytest.raises(ascinterp.KernelError, match="UTF-16"):
        first(tmp_path / "k.asc", "plain")


def test_scanning_any_text_moves_no_byte():
    pieces = [
        b"<<<",
        b">>>",
        b"(",
        b")",
        b";",
        b'"',
        b"'",
        b"//",
        b"/*",
        b"*/",
        b"\\",
        b"\n",
        b'R"(',
        b"k",
        b"\xff",
        b"{",
    ]
    rng = random.Random(0)
    for _ in range(3000):
        text = b"".join(rng.choices(pieces, k=rng.randrange(30)))
        blanked = blank_launches(text)
        assert len(blanked) == len(text) and all(new in (old, 32) for old, new in zip(text, blanked, strict=True))
        assert len(without_comments(text)) <= len(text) and len(header_parts(text, 0)) <= len(text)


def test_an_unsaved_buffer_lints_with_excerpts_and_comments(tmp_path):
    path = tmp_path / "k.asc"
    path.write_text("// as it was saved\n" * 3)
    buffer = "__global__ __vector__ void k(int n) {\nn = first;\nn = second; // NOLINT\n}"
    source = Source(path, Options(files={str(path): buffer.encode()}))
    (finding,) = lint_source(source)
    assert "n = first;" in render(finding, source.files)


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on file size stands in for a full disk")
def test_a_full_cache_gives_a_message(path, tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    environment = os.environ | {"ASCINTERP_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-m", "ascinterp", "lint", path]
    done = subprocess.run(command, env=environment, preexec_fn=no_room, capture_output=True, text=True)
    assert done.returncode == 2 and "cannot write to the cache" in done.stderr
