"""No worker outlives `lint`, however that ends."""

import os
import signal
import subprocess
import sys

import pytest

# Each worker announces itself on a pipe, and then holds it open for ever.
STUCK = """
import os, sys, time
from ascinterp.cli import main
from ascinterp.lint_rules import Report, targets

parent = os.getpid()

def stuck(target):
    if os.getpid() != parent:
        os.write(1, b"busy\\n")
        time.sleep(300)
    return Report()

targets._check = stuck
main(["lint", "-j2"])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child when its parent is killed")
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_us(tmp_path, ending):
    for number in range(6):
        (tmp_path / f"k{number}.asc").touch()
    process = subprocess.Popen(
        [sys.executable, "-c", STUCK],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert [process.stdout.readline(), process.stdout.readline()] == [b"busy\n"] * 2
    os.kill(process.pid, ending)
    _, errors = process.communicate(timeout=60)  # it returns when the last holder of the pipes is gone
    assert b"Traceback" not in errors and process.returncode != 0
