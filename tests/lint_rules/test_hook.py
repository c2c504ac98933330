"""The real pre-commit installs this repository as a package, and runs its hook."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="pre-commit installs a hook from a git repository")
def test_the_hook_passes_a_correct_kernel_and_stops_a_faulty_one(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    for name in ("good.asc", "bad.asc"):
        shutil.copy(ROOT / "corpus/rules/flag-leak" / name, project)
    (project / "host.cpp").write_text("#include <absent.h>\nint main() { return missing(); }\n")
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    # The hook's environment borrows our dependencies, so that the test downloads nothing.
    offline = {"PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_IGNORE_INSTALLED": "1"}
    borrowed = os.pathsep.join(folder for folder in sys.path if folder.endswith("-packages"))
    environment = os.environ | offline | {"PYTHONPATH": borrowed, "PRE_COMMIT_HOME": str(tmp_path / "home")}

    def try_repo(*files):
        command = [sys.executable, "-m", "pre_commit", "try-repo", str(ROOT), "ascinterp-lint", "--files", *files]
        return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)

    passed = try_repo("good.asc", "host.cpp")
    assert passed.returncode == 0 and "Passed" in passed.stdout, passed.stdout + passed.stderr
    assert "checked 1 device function" in passed.stdout and "no device code: host.cpp" in passed.stdout
    stopped = try_repo("bad.asc")
    assert stopped.returncode == 1 and "error[flag-leak]" in stopped.stdout, stopped.stdout + stopped.stderr
