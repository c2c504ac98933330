"""Builds a file's own main() natively, runs it as a child process and interprets the kernels that it launches."""

from ascinterp.host.program import Outcome, has_main, run_program

__all__ = ["Outcome", "has_main", "run_program"]
