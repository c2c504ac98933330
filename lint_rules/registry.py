"""Finds the rules: ours, and those that other packages offer in the entry-point group `ascinterp.rules`."""

from functools import cache
from importlib.metadata import entry_points

from ascinterp.errors import UsageError
from ascinterp.lint_rules.alignment import Alignment
from ascinterp.lint_rules.budget import MemoryBudget
from ascinterp.lint_rules.copies import CopyArguments, StrideUnits
from ascinterp.lint_rules.coverage import FrontEndProblems
from ascinterp.lint_rules.cross_core import CrossCoreFlags
from ascinterp.lint_rules.epilogues import EpilogueContract, SplitM
from ascinterp.lint_rules.flags import FlagRule, MutexIds
from ascinterp.lint_rules.hardware_loops import SoftwareLoop
from ascinterp.lint_rules.hierarchy import CallHierarchy, VfParameter
from ascinterp.lint_rules.instructions import InstructionForms
from ascinterp.lint_rules.masks import MaskCountReused
from ascinterp.lint_rules.program import Rule
from ascinterp.lint_rules.queues import Queues
from ascinterp.lint_rules.races import UnsynchronisedUse
from ascinterp.lint_rules.registers import RegisterPressure
from ascinterp.lint_rules.round_trips import RoundTrip

GROUP = "ascinterp.rules"
BUILT_IN: tuple[type[Rule], ...] = (
    *(FrontEndProblems, InstructionForms, CallHierarchy, VfParameter),
    *(FlagRule, MutexIds, CrossCoreFlags, Queues, UnsynchronisedUse),
    *(MemoryBudget, Alignment, CopyArguments, StrideUnits, MaskCountReused),
    *(EpilogueContract, SplitM),
    *(SoftwareLoop, RoundTrip, RegisterPressure),
)


@cache
def all_rules() -> tuple[type[Rule], ...]:
    """An entry point names a Rule class or a tuple of them. Ours load even from a source tree with no metadata."""
    rules = list(BUILT_IN)
    for entry in entry_points(group=GROUP):
        try:
            offered = entry.load()
        except (ImportError, AttributeError) as error:
            raise UsageError(f"cannot load the lint rules `{entry.value}`: {error}") from error
        for rule in offered if isinstance(offered, tuple | list) else [offered]:
            if not (isinstance(rule, type) and issubclass(rule, Rule)):
                raise UsageError(f"`{entry.value}` in the entry-point group {GROUP} is not a Rule class")
            rules.append(rule)
    return tuple(dict.fromkeys(rules))
