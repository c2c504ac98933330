"""Builds a file's own main() natively, runs it as a child process and interprets the kernels that it launches."""

from ascinterp.host.build import included_files, installed_path
from ascinterp.host.program import HostResult, has_main, run_program

__all__ = ["HostResult", "has_main", "included_files", "installed_path", "run_program"]
