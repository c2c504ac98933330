"""What `ascinterp lint` chooses to check, and what it says when it could not."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from lint_support import CORRECT, LEAKS, SET, WAIT, call, kernel, lint, project, write  # noqa: F401

LEAKS_IF = "template <bool leaks = true>\n" + kernel(f"if constexpr (leaks) {SET}(0);")
LEAK = (1, [("k.asc", 4, "flag-leak")])
ROOMY = kernel("__ubuf__ char data[200 * 1024];")


def skipped(*arguments):
    return json.loads(call("lint", "--format=json", *arguments).stdout)["skipped"]


def test_a_template_that_nothing_instantiates_gives_no_verdict():
    write({"k.asc": LEAKS_IF})
    assert lint() == (3, [("k.asc", 2, "unsupported")])
    (entry,) = skipped()
    assert entry.items() >= {"file": "k.asc", "line": 2, "kernel": "k", "reason": "template"}.items()
    assert "the kernel `k` was not checked in full: nothing instantiates it\nno verdict: " in call("lint").stdout
    write({"other.asc": CORRECT})
    assert (lint()[0], lint("--strict")[0]) == (0, 3)
    write({"other.asc": LEAKS})
    assert lint("--strict")[0] == 1


@pytest.mark.parametrize(
    "condition, flag, advice",
    [("defined(BUILD)", "-DBUILD", "`BUILD`"), ("__NPU_ARCH__ == 2201", "--arch=dav-2201", "--arch")],
)
def test_a_source_whose_kernels_are_all_left_out_gives_no_verdict(condition, flag, advice):
    write({"k.asc": f"#if {condition}\n{LEAKS}\n#endif\n"})
    result = call("lint")
    assert result.exit_code == 3 and "leaves out every kernel" in result.stdout and advice in result.stdout
    assert lint(flag)[0] == 1
    write({"k.asc": f"#if {condition}\n{LEAKS}\n#else\n{CORRECT}\n#endif\n"})
    assert lint("--strict") == (0, [])


def test_a_configuration_may_have_comments_in_any_encoding():
    write({"k.asc": LEAKS, "ascinterp.toml": '# 注释\nrules = {flag-leak = "off"}'.encode("gbk")})
    assert lint() == (0, [])


def test_strict_counts_what_a_kernel_calls():
    write({"k.asc": "__aicore__ void Elsewhere();\n__aicore__ void Help() { Elsewhere(); }\n" + kernel("Help();")})
    assert (lint()[0], lint("--strict")[0]) == (0, 3)


def test_silencing_the_note_gives_no_verdict_either():
    write({"k.asc": LEAKS_IF, "ascinterp.toml": 'rules = {unsupported = "off"}'})
    assert lint() == (3, [])


@pytest.mark.parametrize(
    "name, text",
    [
        ("k.leaky.toml", 'kernel = "k<true>"'),
        ("k.leaky.toml", 'kernel = "k"'),
        ("k.leaky.toml", "blocks = 1"),
        ("k.leaky.toml", b'\xef\xbb\xbfkernel = "k<true>"\r\n'),
        ("leaky.toml", 'source = "k.asc"\nkernel = "k<true>"'),
        ("tests/leaky.toml", 'source = "../k.asc"\nkernel = "k<true>"'),
    ],
)
def test_every_case_names_an_instance(name, text):
    write({"k.asc": LEAKS_IF, "k.toml": 'kernel = "k<false>"'})
    assert lint("--strict") == (0, [])
    write({name: text})
    assert lint() == lint(name) == LEAK


def test_a_case_whose_kernel_cannot_be_found_is_named():
    write({"k.asc": LEAKS_IF, "k.toml": 'kernel = "k<false>"', "k.odd.toml": 'kernel = "k<float>"'})
    assert lint("--strict") == (3, [("k.odd.toml", 1, "unsupported")])
    write({"k.odd.toml": "kernel = "})
    assert call("lint").exit_code == 2


def test_cases_choose_the_chip_and_flags_win():
    write({"k.asc": ROOMY, "k.toml": "", "ascinterp.toml": 'arch = "dav-3510"'})
    assert lint() == (0, [])
    write({"k.small.toml": 'arch = "dav-2201"'})
    assert lint("k.asc") == (1, [("k.asc", 3, "ub-overflow")])
    assert lint("--arch", "dav-3510") == (0, [])


def test_cases_choose_macros_and_includes():
    source = '#include "set.h"\n' + kernel("SET(ID);", f"{WAIT}(0);")
    case = 'include_dirs = ["inc"]\ndefines = {ID = %d}'
    write({"k.asc": source, "inc/set.h": f"#define SET {SET}\n", "k.toml": case % 0})
    assert lint("--strict") == (0, [])
    write({"k.other.toml": case % 1})
    assert lint() == (1, [("k.asc", 5, "wait-without-set")])
    assert lint("-DID=0") == (0, [])


def test_cases_choose_auto_sync():
    tile = "AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 8);"
    source = kernel(tile, "AscendC::Duplicate(tile, 1.0f, 8);", "tile.GetValue(0);")
    write({"k.asc": source, "k.toml": "auto_sync = false"})
    assert lint() == (1, [("k.asc", 5, "pipe-race")])
    assert lint("--auto-sync", "on") == (0, [])


def test_an_operators_case_chooses_its_types_and_runs_no_code():
    source = kernel(f"if constexpr (sizeof(DTYPE_X) == 2) {SET}(0);").replace("k()", "k(GM_ADDR x)")
    write({"op/op_kernel/k.cpp": source})
    assert lint() == (0, [])
    case = 'golden = "golden.py:golden"\n[args]\nx = "half[8] normal"'
    write({"op/tests/half.toml": case, "op/tests/golden.py": "open('ran', 'w')"})
    script = "import ascinterp, sys; print(*(f.rule for f in ascinterp.lint('op')), 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "flag-leak False\n"
    assert not Path("ran").exists()


@pytest.mark.parametrize("flags", [["-Iinc"], ["-DKERNEL=__global__ __vector__"]])
def test_qualifiers_may_come_from_a_header_or_a_flag(flags):
    headers = {"inc/outer.h": '#include "inner.h"\n#define KERNEL __global__ \\\n  CORE\n'}
    headers["inc/inner.h"] = "#define CORE __vector__\n"
    include = '#include "outer.h"\n' if "-Iinc" in flags else "\n"
    write(headers | {"k.cpp": include + "KERNEL void k()\n{\n    __ubuf__ char data[1 << 20];\n}\n"})
    write({"host.cpp": include + "int main( {"})
    assert lint(*flags) == lint(*flags, "k.cpp", "host.cpp") == (1, [("k.cpp", 4, "ub-overflow")])
    assert skipped(*flags, "k.cpp", "host.cpp") == [{"file": "host.cpp", "reason": "no-device-code"}]


def test_a_source_whose_launch_is_in_a_header_is_listed_and_checked_if_named():
    kernel = f"template <int id> __global__ __vector__ void k() {{ {SET}(id); }}\n"
    launch = "template <int id> void Launch() { k<id><<<1, nullptr, nullptr>>>(); }\n"
    write({"k.h": kernel + launch, "main.cpp": '#include "k.h"\nint main() { Launch<0>(); }\n'})
    assert {"file": "main.cpp", "reason": "kernel-in-header"} in skipped()
    assert lint("main.cpp") == (1, [("k.h", 1, "flag-leak")])


def test_a_kernel_whose_qualifier_is_in_a_missing_header_does_not_pass():
    write({"k.cpp": '#include "kernel_operator.h"\n#include "absent.h"\n' + LEAKS.replace("__vector__", "CORE")})
    assert lint()[0] == 3
    write({"k.cpp": '#include "absent.h"\n' + LEAKS.replace("__global__ __vector__", "KERNEL")})
    assert lint()[0] == 3


def test_a_file_of_host_code_needs_no_verdict():
    write({"main.asc": '#include "absent.h"\nint main() { return Run(); }\n'})
    assert lint()[0] == 0


def test_exclude_hides_a_headers_own_faults_and_not_those_that_our_kernel_meets():
    header = f"__aicore__ inline void Prime() {{ {SET}(0); }}\n__aicore__ inline void Unused() {{ {SET}(9); }}\n"
    write({"ascinterp.toml": 'exclude = ["vendor"]', "vendor/lib.h": header})
    write({"k.asc": '#include "vendor/lib.h"\n' + kernel("Prime();")})
    assert lint() == (1, [("vendor/lib.h", 1, "flag-leak")])
    assert "skipped by `exclude`: vendor\n" in call("lint").stdout


def test_a_tensor_left_in_a_queue_leaks_its_flag_where_queues_use_flags():
    lines = ["AscendC::TPipe pipe;", "AscendC::TQue<AscendC::TPosition::VECIN, 1> queue;"]
    lines += ["pipe.InitBuffer(queue, 1, 32);", "auto tile = queue.AllocTensor<float>();", "queue.EnQue(tile);"]
    write({"k.asc": kernel(*lines)})
    assert lint("--arch", "dav-2201") == (1, [("k.asc", 7, "flag-leak")])
    assert lint() == (0, [("k.asc", 6, "queue-misuse")])


def entries():
    return sorted((each["file"], each["rule"]) for each in json.loads(Path("known.json").read_text())["findings"])


@pytest.mark.parametrize(
    "spoiled",
    [
        '#include "absent.h"\n' + kernel("Prime();", f"{SET}(0);", "Drain();"),
        "template <int n>\n" + LEAKS,
        kernel("int x = ;"),
    ],
)
def test_a_file_that_was_not_checked_keeps_its_entries(spoiled):
    write({"k.asc": LEAKS, "ascinterp.toml": 'baseline = "known.json"'})
    call("lint", "--update-baseline")
    write({"k.asc": spoiled})
    call("lint", "--update-baseline")
    assert ("k.asc", "flag-leak") in entries()
    write({"k.asc": CORRECT})
    call("lint", "--update-baseline")
    assert entries() == []


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_a_crash_or_an_interrupt_loses_no_entry(monkeypatch, error):
    def stop(*arguments):
        raise error

    write({"k.asc": LEAKS, "ascinterp.toml": 'baseline = "known.json"'})
    call("lint", "--update-baseline")
    monkeypatch.setattr("ascinterp.lint_rules.targets.check_program", stop)
    monkeypatch.delenv("ASCINTERP_DEBUG", raising=False)
    assert call("lint", "--update-baseline", "--no-cache").exit_code in (3, 130)
    assert ("k.asc", "flag-leak") in entries()


def test_a_header_keeps_the_entries_of_a_source_that_was_not_linted():
    header = f"template <bool leaks> __aicore__ void Run() {{ if constexpr (leaks) {SET}(0); }}\n"
    sources = {f"{flag}.asc": '#include "run.h"\n' + kernel(f"Run<{flag}>();") for flag in ("true", "false")}
    write(sources | {"run.h": header, "ascinterp.toml": 'baseline = "known.json"'})
    call("lint", "--update-baseline")
    call("lint", "--update-baseline", "false.asc", "run.h")
    assert entries() == [("run.h", "flag-leak")]


@pytest.mark.parametrize("name", ["k.asc", "empty.h", "k.toml", "ascinterp.toml", "link", "report.json", "notes.txt"])
def test_a_baseline_replaces_no_other_file(name):
    files = {"k.asc": '#include "empty.h"\n' + LEAKS, "empty.h": "", "k.toml": "", "ascinterp.toml": ""}
    write(files | {"report.json": '{"findings": [], "coverage": {}}', "notes.txt": "mine"})
    os.symlink("empty.h", "link")
    before = Path(name).read_bytes()
    assert call("lint", "--baseline", name, "--update-baseline").exit_code == 2
    assert Path(name).read_bytes() == before


def test_a_run_honours_the_baseline_and_not_exclude():
    source = "inline int One() { return 1; }\n" + kernel("int one = One();")
    write(
        {"old/k.asc": source, "old/k.toml": 'kernel = "k"', "ascinterp.toml": 'exclude = ["old"]\nbaseline = "b.json"'}
    )
    assert "host-call" in call("run", "old/k.asc").stdout
    write(
        {"b.json": json.dumps({"findings": [{"file": "old/k.asc", "rule": "host-call", "text": "int one = One();"}]})}
    )
    assert call("run", "old/k.asc", "--strict").exit_code == 0
