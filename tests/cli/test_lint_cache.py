"""A result is used again only while all that it depends on is the same."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from lint_support import CORRECT, LEAKS, SET, WAIT, call, kernel, lint, project, write  # noqa: F401

from ascinterp.lint_rules import results, targets
from ascinterp.lint_rules.results import keys

SWITCHED = "#if BAD\n" + LEAKS + "#else\n" + CORRECT + "#endif\n"
GOOD, BAD = "#define BAD 0\n", "#define BAD 1\n"
INCLUDES = '#include "a.h"\n' + SWITCHED
OPERATOR = (
    'extern "C" __global__ __aicore__ void op(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)\n{\n%s\n}\n'
)
DEFINITION = """class Op : public OpDef {
    Op(const char* name) : OpDef(name) {
        this->Input("x").DataType({ge::DT_%s}).Format({ge::FORMAT_ND});
        this->Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->AICore().AddConfig("ascend950");%s
    }
};
OP_ADD(Op);
"""
TILING = "BEGIN_TILING_DATA_DEF(Sizes)\nTILING_DATA_FIELD_DEF(%s, n);\nEND_TILING_DATA_DEF;\n"
SCALAR_AFTER_VECTOR = kernel(
    "AscendC::LocalTensor<float> t(AscendC::TPosition::VECCALC, 0, 64);",
    "AscendC::Duplicate(t, 1.0f, 64);",
    "t.SetValue(0, 2.0f);",
)


def operator(body, type="FLOAT"):
    return {"op/op_kernel/op.cpp": OPERATOR % body, "op/op_host/op_def.cpp": DEFINITION % (type, "")}


@pytest.fixture
def checked(monkeypatch):
    """The sources that were really checked."""
    paths, check = [], targets.check_program
    monkeypatch.setattr(targets, "check_program", lambda program: paths.append(program.source.path) or check(program))
    return paths


def test_an_unchanged_file_is_not_checked_again_and_reads_the_same(checked):
    gap = "__aicore__ void Odd() { int* p = new int; }\ntemplate <class T> __global__ __vector__ void bare() {}\n"
    twice = kernel(f"{SET}(0);", f"{SET}(0);", "Odd();")
    write({"a.asc": gap + twice, "b.asc": LEAKS, **operator(f"{WAIT}(0);")})
    first = [call("lint", "--no-cache", "--format", format).stdout for format in ("text", "json")]
    call("lint")
    checked.clear()
    write({"b.asc": LEAKS, "unrelated.h": "int n;"})
    assert [call("lint", "--format", format).stdout for format in ("text", "json")] == first
    assert checked == []
    write({"b.asc": CORRECT})
    call("lint")
    assert checked == ["b.asc"]


FIRST_THEN_SECOND = 'include_dirs = ["first", "second"]'
CHANGES = {
    "source": ({"k.asc": GOOD + SWITCHED}, {"k.asc": BAD + SWITCHED}),
    "header": ({"k.asc": INCLUDES, "a.h": GOOD}, {"a.h": BAD}),
    "inner header": (
        {"k.asc": INCLUDES, "a.h": '#include "in/b.h"', "in/b.h": '#include "c"', "in/c": GOOD},
        {"in/c": BAD},
    ),
    "missing header": ({"k.asc": INCLUDES}, {"a.h": BAD}),
    "hidden by a neighbour": (
        {"k.asc": INCLUDES, "second/a.h": GOOD, "ascinterp.toml": FIRST_THEN_SECOND},
        {"a.h": BAD},
    ),
    "hidden by a folder": (
        {"k.asc": INCLUDES, "second/a.h": GOOD, "ascinterp.toml": FIRST_THEN_SECOND},
        {"first/a.h": BAD},
    ),
    "one of ours hidden": (
        {"k.asc": "#include <kernel_operator.h>\n" + SWITCHED, "ascinterp.toml": FIRST_THEN_SECOND},
        {"first/kernel_operator.h": BAD},
    ),
    "include_next": (
        {
            "k.asc": INCLUDES,
            "first/a.h": "#include_next <a.h>",
            "second/a.h": GOOD,
            "ascinterp.toml": FIRST_THEN_SECOND,
        },
        {"second/a.h": BAD},
    ),
    "has_include": ({"k.asc": f'#if __has_include("a.h")\n{BAD}#endif\n{SWITCHED}'}, {"a.h": ""}),
    "named by a macro": ({"k.asc": '#define NAME "a.h"\n#include NAME\n' + SWITCHED, "a.h": GOOD}, {"a.h": BAD}),
    "old line ends": ({"k.asc": '// k\r#define N "a.h"\r#include N\r' + SWITCHED, "a.h": GOOD}, {"a.h": BAD}),
    "oddly written": ({"k.asc": '\ufeff# /* 头 */ inc\\\r\nlude"a.h"\r\n' + SWITCHED, "a.h": GOOD}, {"a.h": BAD}),
    "configuration": ({"k.asc": SWITCHED}, {"ascinterp.toml": "defines = { BAD = 1 }"}),
    "case": (
        {"k.asc": f"template <int n> {kernel(f'if (n) {SET}(0);')}", "k.toml": 'kernel = "k<0>"'},
        {"k.toml": 'kernel = "k<1>"'},
    ),
    "cmake": ({"k.asc": SCALAR_AFTER_VECTOR}, {"CMakeLists.txt": "add_compile_options(--cce-auto-sync=off)"}),
    "declared type": (
        operator(f"if (sizeof(DTYPE_X) == 2) {SET}(0);"),
        {"op/op_host/op_def.cpp": DEFINITION % ("FLOAT16", "")},
    ),
    "declared chip": (
        operator(f"#if __NPU_ARCH__ == 2201\n{WAIT}(0);\n#endif"),
        {"op/op_host/op_def.cpp": DEFINITION % ("FLOAT", 'this->AICore().AddConfig("ascend910b");')},
    ),
    "tiling struct": (
        operator(f"if (sizeof(Sizes::n) == 8) {SET}(0);") | {"op/op_host/tiling.h": TILING % "uint32_t"},
        {"op/op_host/tiling.h": TILING % "uint64_t"},
    ),
    "checkout": (
        {
            "k.asc": INCLUDES,
            "ascinterp.toml": 'sdk = [".opbase"]',
            ".opbase/include/op_common/a.h": GOOD,
            ".opbase/src/op_common/a.cpp": "",
        },
        {".opbase/include/op_common/a.h": BAD},
    ),
}


@pytest.mark.parametrize(("before", "change"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_seen_even_with_the_old_times(before, change):
    write(before)
    for name in before:
        os.utime(name, (1, 1))
    assert lint()[0] in (0, 3)
    write(change)
    for name in change:
        os.utime(name, (1, 1))
    assert lint()[0] == 1


def test_flags_and_the_environment_count(monkeypatch):
    write({"k.asc": '#if __has_include("a.h") || __NPU_ARCH__ == 2201\n' + BAD + "#endif\n" + SWITCHED, "in/a.h": ""})
    assert lint()[0] == 0
    assert [lint(*flags)[0] for flags in (["-DBAD"], ["-Iin"], ["--arch", "dav-2201"])] == [1, 1, 1]
    monkeypatch.setenv("CPATH", "in")
    assert lint()[0] == 1


def test_a_header_that_goes_or_a_link_that_moves_is_seen():
    write({"k.asc": '#include "link/a.h"\n' + SWITCHED, "good/a.h": GOOD, "bad/a.h": BAD})
    Path("link").symlink_to("good")
    assert lint() == (0, [])
    Path("link").unlink()
    assert lint()[1] == [("k.asc", 1, "unsupported")]
    Path("link").symlink_to("bad")
    assert lint()[0] == 1


def test_a_header_that_is_saved_during_the_check_leaves_no_result(monkeypatch):
    write({"k.asc": INCLUDES, "a.h": BAD})
    program = targets.Program
    with monkeypatch.context() as patch:
        patch.setattr(targets, "Program", lambda *given, **named: write({"a.h": GOOD}) or program(*given, **named))
        assert lint()[0] == 0
    write({"a.h": BAD})
    assert lint()[0] == 1


def test_levels_and_baselines_apply_to_a_kept_result(checked):
    write({"k.asc": LEAKS})
    assert lint()[0] == 1
    assert lint("--baseline", "known.json", "--update-baseline") == (0, [])
    write({"ascinterp.toml": '[rules]\nflag-leak = "note"'})
    assert lint() == (0, [("k.asc", 3, "flag-leak")])
    assert checked == ["k.asc"]


def test_our_own_files_count(monkeypatch, checked):
    write({"k.asc": LEAKS, ".ours/a.h": "1"})
    monkeypatch.setattr(keys, "HEADERS", ".ours")
    monkeypatch.setattr(keys, "_our_code", keys._our_code.__wrapped__)
    lint(), lint()
    write({".ours/a.h": "22"})
    lint()
    assert checked == ["k.asc"] * 2


PLUGIN = """
from ascinterp import Finding
from ascinterp.lint_rules import Rule
from team_settings import BANNED

class Banned(Rule):
    names = ("banned",)

    def check(self):
        return [Finding("banned", "error", "no", f.location) for f in self.program.functions if f.name == BANNED]
"""


def test_a_plugin_and_what_it_imports_count():
    def status():
        environment = os.environ | {"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.run([sys.executable, "-m", "ascinterp", "lint"], env=environment).returncode

    write({"k.asc": CORRECT, "site/team_rules.py": PLUGIN, "site/team_settings.py": "BANNED = 'k'"})
    assert lint()[0] == 0
    write({"site/team-1.dist-info/METADATA": "Name: team\nVersion: 1\n"})
    write({"site/team-1.dist-info/entry_points.txt": "[ascinterp.rules]\nteam = team_rules:Banned\n"})
    assert status() == 1
    write({"site/team_settings.py": "BANNED = 'j'"})
    assert status() == 0


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    write({"k.asc": LEAKS})
    lint("--no-cache")  # the precompiled headers stay in the usual one
    monkeypatch.setenv("ASCINTERP_CACHE", str(tmp_path / ".cache"))
    return tmp_path / ".cache"


def test_a_damaged_entry_is_made_again(own_cache):
    first = lint()
    (entry,) = own_cache.glob("*/lint/*/*")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert lint() == first


def test_workers_share_their_results(checked):
    write({f"k{number}.asc": LEAKS for number in range(5)})
    first = lint("-j2")
    checked.clear()
    assert (lint("-j1"), checked) == (first, [])


def test_a_cache_that_cannot_be_written_costs_only_time(own_cache):
    own_cache.write_text("a file")
    assert lint() == (1, [("k.asc", 3, "flag-leak")])


def test_the_cache_is_bounded(own_cache, monkeypatch):
    monkeypatch.setattr(results, "MOST_IN_A_FOLDER", 2)
    monkeypatch.setattr(results, "key_of", lambda source, *rest: f"00{len(source.text)}")
    for edit in range(4):
        write({"k.asc": LEAKS + "\n" * edit})
        lint()
    assert len(list(own_cache.glob("*/lint/*/*"))) == 2


def test_linking_an_installed_file_into_another_environment_changes_nothing(tmp_path):
    installed = tmp_path / "libclang.so"
    installed.write_text("code")
    os.link(installed, tmp_path / "in the installer's cache")
    before, changed = keys._state_of([str(installed)]), installed.stat().st_ctime_ns
    while installed.stat().st_ctime_ns == changed:  # the clock of files is coarse
        os.link(installed, tmp_path / "elsewhere")
        os.unlink(tmp_path / "elsewhere")
    assert keys._state_of([str(installed)]) == before
