"""Rules for the vector epilogue of a fused matmul."""

from ascinterp.lint_rules.epilogues.contract import EpilogueContract
from ascinterp.lint_rules.epilogues.split_m import SplitM

__all__ = ["EpilogueContract", "SplitM"]
