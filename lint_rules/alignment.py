"""Addresses whose constant part breaks an instruction's alignment."""

from ascinterp.findings import Finding
from ascinterp.lint_rules.accesses import OPERATIONS, TensorUse, accesses
from ascinterp.lint_rules.analysis.step import Step
from ascinterp.lint_rules.analysis.values import remainder
from ascinterp.lint_rules.program import Rule

ADVICE = {
    "reg.LoadAlign": "use LoadUnAlignPre and LoadUnAlign, or lay the data out on aligned addresses",
    "reg.StoreAlign": "use StoreUnAlign and StoreUnAlignPost, or lay the data out on aligned addresses",
}


class Alignment(Rule):
    names = ("misaligned",)
    watches = tuple(OPERATIONS)

    def visit(self, step: Step) -> None:
        faults = ((finding, access.start) for access in accesses(step) if (finding := _fault(step, access)))
        step.judge("alignment", *next(faults, (None, None)))


def _fault(step: Step, access: TensorUse) -> Finding | None:
    excess = remainder(access.start.offset, access.alignment)
    if not excess:
        return None
    return step.finding(
        "misaligned",
        f"{step.call.function.name} needs {step.named(access.parameter, 'its operand')} to start at a multiple of "
        f"{access.alignment} bytes",
        label=f"starts {excess} bytes past one",
        help=ADVICE.get(step.op, f"round the tensor's address and offset up to {access.alignment} bytes"),
    )
