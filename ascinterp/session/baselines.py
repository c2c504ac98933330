"""The baseline of a run: the one that the request names, or else the configuration's."""

from collections.abc import Container
from pathlib import Path

from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.findings.baseline import Baseline
from ascinterp.findings.run_baseline import KnownFaults
from ascinterp.lint_rules.config import Config
from ascinterp.session.request import Request


def known_faults(request: Request, config: Config, files: Files, expected: Container[str] = ()) -> KnownFaults | None:
    """A rule that the case expects is what it tests, and so is never accepted."""
    path = request.baseline or config.baseline
    if request.update_baseline and not path:
        raise UsageError("--update-baseline needs --baseline FILE, or `baseline` in ascinterp.toml")
    if not path or not (request.baseline or request.update_baseline or path.exists()):
        return None
    baseline = Baseline.read(Path(path), files, request.update_baseline)
    return KnownFaults(baseline, request.update_baseline, expected)


def runs_case_as_written(request: Request) -> bool:
    """Only then does a fault that the run did not meet count as mended."""
    choices = (request.kernel, request.epilogue, request.blocks, request.tiling_key, request.seed, request.arch)
    lists = (request.args, request.sizes, request.defines, request.include_dirs, request.program_arguments)
    is_choosing = request.tests or request.smallest
    are_unset = all(choice is None for choice in (*choices, request.auto_sync, *request.simt_choices))
    return are_unset and not any(lists) and not is_choosing
