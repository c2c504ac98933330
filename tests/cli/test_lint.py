"""`ascinterp lint` and `explain`, as a user calls them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from lint_support import CORRECT, LEAKS, SET, WAIT, call, kernel, lint, project, write  # noqa: F401

from ascinterp.lint_rules.registry import BUILT_IN, all_entries

ROOT = Path(__file__).parents[2]


def test_a_report_says_which_path_fails_and_through_which_calls():
    write({"k.asc": f"""__aicore__ inline void Prime() {{ {SET}(1); }}
__global__ __vector__ void k(uint32_t n)
{{
    Prime();
    if (n == 0) return;
    {WAIT}(1);
}}
"""})  # fmt: skip
    result = call("lint")
    assert result.exit_code == 1
    assert "error[flag-leak]: flag V_MTE2 id 1 is still set when the kernel ends" in result.stdout
    assert "in Prime, called from k.asc:4" in result.stdout
    assert "5 |     if (n == 0) return;\n  |     ^ on the path where this condition holds" in result.stdout
    assert result.stdout.endswith("1 error; checked 2 device functions in 1 file\n")


def test_a_directory_is_linted_in_parallel_and_host_files_are_passed_over():
    write({f"ops/k{i}.asc": LEAKS if i % 2 else CORRECT for i in range(5)} | {"ops/host.cpp": "int main( {"})
    assert lint("-j2", "ops") == (1, [("ops/k1.asc", 3, "flag-leak"), ("ops/k3.asc", 3, "flag-leak")])
    quiet = call("lint", "ops/host.cpp")
    assert (quiet.exit_code, quiet.stdout) == (0, "no device code to check\n")


def test_a_header_is_linted_through_the_source_that_includes_it():
    header = f"template <int id> __aicore__ void Run() {{ {SET}(id); }}\n"
    write({"op/arch35/run.h": header, "op/all.h": '#include "arch35/run.h"\n'})
    assert lint("op/arch35/run.h") == (0, [])
    assert "checked 0 of 1 device function in 1 file (1 in templates" in call("lint", "op").stdout
    write({"op/k.cpp": '#include "all.h"\n' + kernel("Run<0>();")})
    assert lint("op/arch35/run.h") == lint("op") == (1, [("op/arch35/run.h", 1, "flag-leak")])


def test_a_header_alone_may_rely_on_its_includer():
    write({"part.h": "__aicore__ inline int Tiles() { return TILES; }\n"})
    assert lint("part.h") == (0, [("part.h", 1, "unsupported")])


def unchecked(*arguments):
    return json.loads(call("lint", "--format", "json", *arguments).stdout)["coverage"]["unchecked"]


def test_independent_flags_do_not_multiply_up_to_the_limit():
    lines = [f"if ({'abcde'[id]}) {action}({id});" for action in (SET, WAIT) for id in range(5)]
    write({"k.asc": kernel(*lines).replace("k()", "k(bool a, bool b, bool c, bool d, bool e)")})
    assert lint() == (0, [])
    assert unchecked() == {}


def test_a_call_through_an_unknown_pointer_is_not_counted_as_checked():
    helpers = "".join(f"__aicore__ inline void {name}() {{}}\n" for name in ("One", "Other"))
    write({"k.asc": helpers + kernel("auto f = AscendC::GetBlockIdx() ? One : Other;", "f();")})
    assert lint() == (0, [("k.asc", 6, "unsupported")])
    assert unchecked() == {"unsupported": 1}


def test_an_epilogue_that_cannot_be_sampled_is_not_counted_as_checked():
    assert unchecked(str(ROOT / "corpus/rules/epilogue-contract/good.asc")) == {"splitm": 1}
    assert unchecked(str(ROOT / "corpus/rules/splitm-row-offset/good.asc")) == {}


def test_a_missing_include_gives_notes_and_no_error():
    write({"k.asc": '#include "helpers.h"\n' + kernel("Prime();", f"{WAIT}(0);") + kernel(name="other")})
    status, findings = lint("--strict")
    assert status == 3 and {rule for _, _, rule in findings} == {"unsupported"}
    coverage = json.loads(call("lint", "--format", "json").stdout)["coverage"]
    assert (coverage["functions"], coverage["checked"], coverage["unchecked"]) == (2, 1, {"unsupported": 1})
    write({"inc/helpers.h": "__aicore__ inline void Prime() {}\n"})
    assert lint("-I", "inc", "k.asc") == (1, [("k.asc", 5, "wait-without-set")])


@pytest.mark.parametrize(
    "lines, status",
    [
        ([f"{SET}(0);  // NOLINT"], 0),
        ([f"{SET}(0);  /* NOLINT(host-call, flag-leak): the next kernel waits */"], 0),
        (["// NOLINTNEXTLINE(flag-*)", f"{SET}(0);"], 0),
        ([f"{SET}(0);  // NOLINT(host-call)"], 1),
        ([f"{SET}(0);  // NOLINTNEXTLINE"], 1),
        (["// NOLINT", f"{SET}(0);"], 1),
        ([f'{SET}(0); const char* text = "// NOLINT";'], 1),
    ],
)
def test_nolint(lines, status):
    write({"k.asc": kernel(*lines)})
    assert lint()[0] == status


@pytest.mark.parametrize("name, prefix", [("ascinterp.toml", ""), ("pyproject.toml", "[tool.ascinterp]\n")])
def test_configuration(name, prefix):
    settings = 'include_dirs = ["inc"]\ndefines = {ID = 2}\narch = "dav-2201"\nexclude = ["old/"]\n'
    source = '#include "set.h"\n#if __NPU_ARCH__ == 2201\n' + kernel("SET(ID);") + "#endif\n"
    write({name: prefix + settings, "inc/set.h": f"#define SET {SET}\n", "src/k.asc": source, "src/old/k.asc": LEAKS})
    assert lint() == (1, [("src/k.asc", 5, "flag-leak")])
    assert lint("--force-exclude", "src/old/k.asc") == (0, [])
    status, findings = lint("--arch", "dav-3510")  # for which the source has no kernel
    assert (status, [rule for _, _, rule in findings]) == (3, ["unsupported"])
    assert lint("src/old/k.asc") == lint("src/old") == (1, [("src/old/k.asc", 3, "flag-leak")])
    assert lint("-DID=9") == (1, [("src/k.asc", 5, "event-id-range")])
    write({name: prefix + settings + 'rules = {flag-leak = "warning"}'})
    assert (lint()[0], lint("--strict")[0]) == (0, 1)
    write({name: prefix + settings + 'rules = {flag-leak = "off"}'})
    assert lint() == (0, [])


@pytest.mark.parametrize(
    "text, message",
    [
        ("include_dir = []", "did you mean `include_dirs`?"),
        ('exclude = "old"', "`exclude` must be a list of patterns"),
        ('arch = "dav-351"', "did you mean `dav-3510`?"),
        ('rules = {flag-leek = "off"}', "did you mean `flag-leak`?"),
        ("rules = {flag-leak = false}", "is not a severity"),
        ("defines = {A = [1]}", "the macro `A` must be"),
        ("arch = ", "ascinterp.toml: not valid TOML in UTF-8: Invalid value"),
        ("# 注释".encode("utf-16"), "not valid TOML in UTF-8"),
    ],
)
def test_a_bad_configuration_is_named(text, message):
    write({"ascinterp.toml": text, "k.asc": CORRECT})
    result = call("lint")
    assert result.exit_code == 2 and message in result.stderr


def test_a_baseline_hides_old_findings_even_when_their_lines_move():
    write({"a.asc": LEAKS, "b.asc": LEAKS, "ascinterp.toml": 'baseline = "known.json"'})
    assert call("lint").exit_code == 2
    assert lint("--update-baseline") == (0, [])
    write({"a.asc": "\n\n" + LEAKS + kernel(f"{SET}(0);", name="second")})
    assert lint() == (1, [("a.asc", 9, "flag-leak")])
    write({"a.asc": CORRECT})
    assert lint("--update-baseline", "a.asc") == (0, [])
    assert [each["file"] for each in json.loads(Path("known.json").read_text())["findings"]] == ["b.asc"]
    assert "no new findings (1 in the baseline)" in call("lint").stdout


def test_a_file_saved_on_windows():
    text = "// 注释\r\n".encode("gbk") + LEAKS.replace("\n", "\r\n").encode()
    write({"my ops/a b.asc": text, "my ops/bom.asc": b"\xef\xbb\xbf" + LEAKS.encode()})
    assert lint() == (1, [("my ops/a b.asc", 4, "flag-leak"), ("my ops/bom.asc", 3, "flag-leak")])


def test_a_missing_path_is_the_callers_fault():
    assert call("lint", "nowhere").exit_code == 2


def test_github_annotations_keep_file_names_as_text():
    write({"a,b%.asc": LEAKS})
    line = call("lint", "--format", "github").stdout.splitlines()[0]
    assert line.startswith("::error file=a%2Cb%25.asc,line=3,col=5,title=flag-leak::flag V_MTE2 id 0 is still set")
    assert "%0Ahelp: " in line


def sarif_log():
    write({"my op/k.asc": kernel(f"{SET}(0);", f"/* 注释 */ {SET}(0);")})
    return json.loads(call("lint", "--format", "sarif").stdout)


def test_sarif():
    (run,) = sarif_log()["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "flag-set-twice"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20op/k.asc"},
        "region": {"startLine": 4, "startColumn": 14},
    }
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 3


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="set SARIF_SCHEMA to OASIS's sarif-schema-2.1.0.json")
def test_sarif_fits_its_schema():
    jsonschema.validate(sarif_log(), json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes()))


PLUGIN = '''
from ascinterp.lint_rules import Rule

class NoFullBarrier(Rule):
    """A barrier on every pipe."""
    names = ("full-barrier",)
    watches = ("sync.PipeBarrier",)

    def visit(self, step):
        is_full = step.enumerator("pipe") == "PIPE_ALL"
        step.judge("pipe", step.finding("full-barrier", "this stalls every pipe") if is_full else None)
'''


def test_another_package_adds_a_rule_and_lint_imports_no_numpy():
    write(
        {
            "site/team_rules.py": PLUGIN,
            "site/team-1.dist-info/METADATA": "Name: team\nVersion: 1\n",
            "site/team-1.dist-info/entry_points.txt": "[ascinterp.rules]\nteam = team_rules:NoFullBarrier\n",
            "k.asc": kernel("AscendC::PipeBarrier<PIPE_V>();", "AscendC::PipeBarrier<PIPE_ALL>();"),
        }
    )
    script = "import ascinterp, sys; print(*ascinterp.lint('k.asc'), 'numpy' in sys.modules, 'rich' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "site"}, capture_output=True)
    assert done.stdout.decode().strip() == "k.asc:4: error[full-barrier]: this stalls every pipe False False"


def test_explain_prints_the_manuals_text():
    page = call("explain", "flag-leak").stdout
    assert page in call("explain", "--manual").stdout and "// error: flag-leak" in page and "\n+    WaitFlag<" in page
    assert [line.split()[0] for line in call("explain").stdout.splitlines()] == list(all_entries())
    assert "did you mean `flag-leak`?" in call("explain", "flag_leak").stderr


def test_the_catalogue_is_whole_and_the_manual_is_current():
    linted = {name for rule in BUILT_IN for name in rule.names}
    entries = all_entries(BUILT_IN)
    assert linted == {entry.name for entry in entries.values() if "lint" in entry.by}
    assert [name for name, entry in entries.items() if not (entry.example("bad") and entry.example("good"))] == []
    assert (ROOT / "docs/rules.md").read_text(encoding="utf-8") == call("explain", "--manual").stdout


def test_a_scalar_read_races_only_without_auto_sync():
    tile = "AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 8);"
    write({"k.asc": kernel(tile, "AscendC::Duplicate(tile, 1.0f, 8);", "tile.GetValue(0);")})
    assert lint() == (0, [])
    assert lint("--auto-sync", "off") == (1, [("k.asc", 5, "pipe-race")])


def test_a_large_table_is_not_followed_and_hides_nothing():
    Path("k.asc").write_text(
        f"const int TABLE[] = {{{', '.join(['9'] * 300)}}};\n"
        "__global__ __vector__ void k() { AscendC::SetFlag<AscendC::HardEvent::V_S>(TABLE[0]); }"
    )
    assert [each["rule"] for each in json.loads(call("lint", "--format", "json").stdout)["findings"]] == ["flag-leak"]


def test_a_header_alone_may_be_for_another_chip():
    Path("big.h").write_text("__aicore__ inline void f() { __ubuf__ char data[1 << 20]; }")
    findings = json.loads(call("lint", "big.h", "--format", "json").stdout)["findings"]
    assert [(each["severity"], "does not fit" in each["message"]) for each in findings] == [("note", True)]
