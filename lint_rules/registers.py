"""More values alive at once than there are registers to hold them."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.analysis.step import handle_class
from ascinterp.lint_rules.program import Rule
from ascinterp.lint_rules.shapes import form, written_by

FILES = {"RegTensor": "vector", "MaskReg": "mask", "AddrReg": "address"}
CAPACITY = {"vector": 32, "mask": 8, "address": 8, "unaligned-load": 4, "unaligned-store": 4}
# An unaligned register holds bytes from the first of these on, or up to the second.
PRIME, FLUSH = "reg.LoadUnAlignPre", "reg.StoreUnAlignPost"


class LiveRegister(NamedTuple):
    place: Hashable
    file: str
    width: int


class RegisterPressure(Rule):
    names = ("register-pressure",)

    def check(self) -> Iterator[Finding]:
        for function in self.program.vector_functions:
            liveness = Liveness(function.body)
            for file, (needed, location) in sorted(liveness.peaks.items()):
                if needed > CAPACITY[file]:
                    can_spill = file in FILES.values()
                    outcome = "the rest spill to UB" if can_spill else "the compiler rejects this"
                    yield Finding(
                        "register-pressure",
                        "note" if can_spill else "error",
                        f"{needed} {file} registers are live at once, and there are {CAPACITY[file]}: {outcome}",
                        location,
                        help="split the loop or the function, unroll less, or make each value just before its use",
                    )


class Liveness:
    """Finds the most registers of each file that hold a value at once: one written earlier, and read later."""

    def __init__(self, body: list[ir.Stmt]) -> None:
        self.peaks: dict[str, tuple[int, Location]] = {}
        self.order = {statement: index for index, statement in enumerate(ir.walk(body))}
        self.uses = {statement: _uses(statement) for statement in self.order}
        self.first: dict[LiveRegister, int] = {}
        self.flushed: dict[ir.Stmt, frozenset[LiveRegister]] = {}  # store registers that hold nothing, before each
        flushed: frozenset[LiveRegister] = frozenset()
        for statement, (read, written) in self.uses.items():
            for register in read | written:
                self.first.setdefault(register, self.order[statement])
            flushed = self.flushed[statement] = flushed - read
            if isinstance(statement, ir.Intrinsic) and statement.op == FLUSH:
                flushed |= {register for register in read if register.file == "unaligned-store"}
        if any(count > CAPACITY[file] for file, count in _by_file(set(self.first)).items()):
            self._before(body, set(), is_measured=True)

    def _before(self, block: list[ir.Stmt], live: set[LiveRegister], is_measured: bool) -> set[LiveRegister]:
        for statement in reversed(block):
            if isinstance(statement, ir.Loop):
                live = live | self._before(statement.body, set(), is_measured=False)
                if is_measured:
                    self._before(statement.body, live, is_measured)
            elif isinstance(statement, ir.If):
                live = set().union(*(self._before(arm, live, is_measured) for arm in statement.blocks()))
            else:
                read, written = self.uses[statement]
                live = (live - written) | read
                if is_measured and read:
                    self._measure(statement, live)
        return live

    def _measure(self, statement: ir.Stmt, live: set[LiveRegister]) -> None:
        begun = {
            register for register in live - self.flushed[statement] if self.first[register] <= self.order[statement]
        }
        for file, count in _by_file(begun).items():
            if count > self.peaks.get(file, (0,))[0]:
                self.peaks[file] = count, statement.location


def _by_file(registers: set[LiveRegister]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for register in registers:
        counts[register.file] += register.width
    return counts


def _uses(statement: ir.Stmt) -> tuple[set[LiveRegister], set[LiveRegister]]:
    """The registers that a statement reads, and those that it overwrites."""
    op = statement.op if isinstance(statement, ir.Intrinsic) else ""
    outputs = list(written_by(statement)) if isinstance(statement, ir.Assign | ir.Intrinsic) else []
    operands = list(statement.expressions())
    for output in outputs:
        if output in operands and (op == PRIME or handle_class(output.type) != "UnalignReg"):
            operands.remove(output)
    read, written = ({_register(each, op) for each in group} for group in (operands, outputs))
    return {each for each in read if each}, {each for each in written if each}


def _register(expr: ir.Expr, op: str) -> LiveRegister | None:
    while isinstance(expr, ir.AddressOf | ir.Retyped):
        expr = expr.operands()[0]
    kind = handle_class(expr.type)
    file = FILES.get(kind)
    if kind == "UnalignReg" and op:
        file = "unaligned-load" if op.startswith("reg.Load") else "unaligned-store"
    if not (file and isinstance(expr.type, ir.Handle)):
        return None
    count = expr.type.arguments.get("registers")
    return LiveRegister(form(expr), file, count if isinstance(count, int) else 1)
