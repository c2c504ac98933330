"""`ascinterp test` and the pytest plugin."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from run_support import CASE, COMMAND, call_apart, write_kernel


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_kernel()


def last_line(done):
    return done.stdout.splitlines()[-1]


def test_warnings_and_what_was_not_compared_are_shown():
    Path("k.blind.toml").write_text(CASE.partition("\n")[2])
    Path("settings.toml").write_text("kernel = 'linux'\nmodules = []")
    Path("Cargo.toml").write_text("[package]\nname = 'x'")
    done = call_apart("test -DEVENT=7")
    assert (done.returncode, done.stdout.count("warning[event-id-range]")) == (0, 1)
    assert "settings.toml was not run" in done.stdout and "Cargo" not in done.stdout
    assert last_line(done) == (
        "ok: 2 of 2 launches passed; 1 warning; 1 TOML file not run; no values were compared in 1 of 2 launches"
    )


def test_no_case_is_passed_over():
    write_kernel("build")
    Path("orphan.toml").write_text(CASE)
    Path("moved.toml").write_text("source = 'gone.asc'\n" + CASE)
    Path("k.broken.toml").write_text("[args")
    Path("k.misspelt.toml").write_text("expect = 'pipe-rase'\n" + CASE)
    done = call_apart("test")
    assert (done.returncode, last_line(done)) == (2, "error: 2 of 6 launches passed")
    assert all(f"run {name}.toml" in done.stdout for name in ("orphan", "moved", "k.broken", "k.misspelt"))


def test_a_source_stands_for_all_its_cases():
    Path("k.second.toml").write_text(CASE.replace("2 * x", "3 * x"))
    Path("third.toml").write_text("source = 'k.asc'\n" + CASE)
    Path("lone.cpp").write_text("")
    done = call_apart("test k.asc lone.cpp")
    assert (done.returncode, last_line(done)) == (1, "FAILED: 2 of 4 launches passed")
    assert "lone.toml" in done.stdout


def test_finding_no_case_is_a_bad_call():
    Path("k.toml").unlink()
    assert call_apart("test").returncode == 2


def test_a_limit_is_no_verdict_even_where_a_fault_is_expected():
    Path("k.toml").write_text("expect = 'out-of-bounds'\nmax_steps = 10\n" + CASE)
    assert call_apart("test '-DEXTRA=for (uint32_t i = 1; i; i |= 1) {}'").returncode == 3


def test_pytest_needs_neither_the_command_line_nor_the_package_around_a_case():
    write_kernel("package/inner")
    for package in ("package", "package/inner"):
        Path(package, "__init__.py").write_text("import needs_a_card")
    code = "import pytest, sys; status = pytest.main(['-q', 'package']); print(int(status), 'click' in sys.modules)"
    assert last_line(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)) == "0 False"


@pytest.mark.parametrize("name", ["factor.h", "k.toml"])
def test_the_junit_report_replaces_no_input(name):
    before = Path(name).read_text()
    done = call_apart(f"test --junit-xml {name}")
    assert (done.returncode, Path(name).read_text()) == (2, before)
    assert "is an input" in done.stderr and "left as it was" in done.stdout


def test_the_junit_report_spares_the_inputs_of_a_case_that_did_not_run():
    Path("k.toml").write_text("[broken")
    before = Path("k.asc").read_text()
    assert (call_apart("test --junitxml=k.asc").returncode, Path("k.asc").read_text()) == (2, before)
    Path("report.xml").write_text("<?xml earlier")
    call_apart("test --junitxml=report.xml")
    assert 'failures="1"' in Path("report.xml").read_text()


def test_the_junit_report_replaces_an_earlier_one_only_after_a_run():
    Path("report.xml").write_text("earlier")
    assert call_apart("test --junitxml=report.xml -k nothing").returncode == 2
    assert Path("report.xml").read_text() == "earlier"
    assert call_apart("test --junitxml=report.xml").returncode == 0
    assert 'tests="1"' in Path("report.xml").read_text()


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_workers_too(number):
    Path("k.toml").write_text(CASE.replace("y = 2 * x", "stall.py:golden"))
    Path("stall.py").write_text(
        "import os, time\ndef golden():\n"
        "    open('draft', 'w').write(str(os.getpid())); os.rename('draft', 'worker'); time.sleep(600)"
    )
    command, heed = [*COMMAND, "test", "-n", "1"], lambda: signal.signal(number, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=heed) as process:
        while not Path("worker").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
    assert process.returncode == -number
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("worker").read_text()), 0)
