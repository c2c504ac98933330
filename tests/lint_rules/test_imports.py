"""What lint and a launch load. Start-up depends on it, and so does the key of lint's results."""

import subprocess
import sys
from pathlib import Path

from ascinterp.lint_rules.results.keys import UNUSED_FOLDERS

CORPUS = Path(__file__).parents[2] / "corpus"


def modules_after(code):
    script = f"import sys, ascinterp; {code}; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_lint_imports_no_folder_that_its_key_leaves_out():
    paths = [str(CORPUS / "operators/mean_n"), str(CORPUS / "kernels/gelu.asc")]
    loaded = modules_after(f"from ascinterp.lint_rules import lint_paths; lint_paths({paths}, uses_cache=False)")
    assert "ascinterp.lint_rules.races" in loaded
    assert not loaded & {f"ascinterp.{folder}" for folder in UNUSED_FOLDERS}


def test_the_rules_are_found_without_the_commands_modules():
    loaded = modules_after("import ascinterp.lint_rules.registry")
    assert "ascinterp.lint_rules.epilogues.split_m" in loaded
    assert "ascinterp.lint_rules.driver" not in loaded
