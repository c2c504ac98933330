"""An SDK call as the abstract interpreter meets it, and the observers that it is shown to."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from ascinterp import ir
from ascinterp.findings import Finding, Location, Related, Severity
from ascinterp.lint_rules.analysis.state import FlagOrQueue, LintSite, PathState, WalkFrame
from ascinterp.lint_rules.analysis.values import NUMBER, AbstractValue, Number, unknown
from ascinterp.lint_rules.analysis.verdicts import ON_EXACT, ON_WIDENED

if TYPE_CHECKING:
    from ascinterp.lint_rules.analysis.walk import PathWalk

LONGEST_CHAIN = 6


class WalkObserver:
    # Operations by name, or by family as "reg."; "" stands for all.
    watches: ClassVar[tuple[str, ...]] = ()
    # Operations that count across iterations. A loop that holds one is unrolled, where any other is summarised.
    balances: ClassVar[tuple[str, ...]] = ()
    # Whether it has a part in the further walks that are made for flags and queues which the first one put off.
    takes_turns: ClassVar[bool] = False

    @classmethod
    def is_watching(cls, op: str) -> bool:
        return op.startswith(cls.watches)

    def is_concerned(self, call: ir.Intrinsic) -> bool:
        """Whether to be shown this call, of an operation that is watched."""
        return True

    def start(self, run: PathWalk, state: PathState) -> None:
        """Called before an entry point runs."""

    def visit(self, step: Step) -> None:
        """Called for each watched operation, once in each state that reaches it."""

    def declare(self, run: PathWalk, state: PathState, declaration: ir.Declare) -> None:
        """Called for each variable that is declared in an on-chip memory."""

    def dereference(self, run: PathWalk, state: PathState, statement: ir.Stmt, place: ir.Place, is_write: bool) -> None:
        """Called for each assignment that is sure to load or store a number through a pointer to the chip or GM."""

    def resolve(self, run: PathWalk, call: ir.Call, callee: ir.Function) -> None:
        """Called for each call through a pointer whose value is known."""

    def start_threads(self, run: PathWalk, state: PathState, call: ir.Call, callee: ir.Function) -> None:
        """Called for each launch of a SIMT function, once in each state that reaches it."""

    def finish(self, run: PathWalk, state: PathState) -> None:
        """Called for each state in which a kernel ends."""


class Step:
    __slots__ = ("call", "op", "outputs", "result", "run", "state", "values")

    def __init__(self, run: PathWalk, state: PathState, call: ir.Intrinsic) -> None:
        self.run = run
        self.state = state
        self.call = call
        self.op = call.op
        self.result: AbstractValue = None
        self.outputs: dict[str, AbstractValue] = {}
        self.values: dict[str, AbstractValue] = {}

    @property
    def site(self) -> LintSite:
        return self.run.site(self.call.location)

    def value(self, name: str) -> AbstractValue:
        """A parameter or a template argument; None if it is unknown or this overload has none."""
        if name not in self.values:
            expr = self.call.arguments.get(name)
            self.values[name] = self.run.evaluator.value(self.state, expr) if expr else self.call.statics.get(name)
        return self.values[name]

    def number(self, name: str) -> Number:
        value = self.value(name)
        return value if isinstance(value, NUMBER) else unknown()

    def enumerator(self, name: str) -> str | None:
        value, expr = self.value(name), self.call.arguments.get(name)
        if expr and isinstance(expr.type, ir.Enum) and isinstance(value, int):
            return expr.type.names.get(value)
        return value if isinstance(value, str) else None

    def field(self, name: str, field_name: str) -> AbstractValue:
        """A field of a struct parameter."""
        key = f"{name}.{field_name}"
        if key not in self.values:
            member = self.run.index.member(self.call.arguments.get(name), field_name)
            self.values[key] = self.run.evaluator.value(self.state, member) if member else None
        return self.values[key]

    def handle(self, name: str) -> str:
        """The class of a handle parameter, such as "LocalTensor", or nothing."""
        return handle_class(self.call.arguments[name].type) if name in self.call.arguments else ""

    def named(self, name: str, otherwise: str) -> str:
        """What the user calls an argument."""
        written = ir.name_of(self.call.arguments[name]) if name in self.call.arguments else ""
        is_users = not self.run.in_library and not _is_in_checkout(self.run.stack[-1])
        return f"`{written}`" if written and is_users else otherwise

    def finding(self, rule: str, message: str, severity: Severity = "error", **parts: Any) -> Finding:
        return finding_at(self.site, rule, message, severity, **parts)

    def judge(self, what: str, finding: Finding | None, cause: AbstractValue = None) -> None:
        """Say, on every visit, whether `what` is wrong with this call's values. One `cause` is reported once."""
        self.run.verdicts.judge((what, self.call, self.run.stack), self.state, finding, cause)

    def fail(self, channel: FlagOrQueue, finding: Finding) -> None:
        """Say that the paths of this state go wrong here."""
        rank = ON_WIDENED if self.run.summarising or self.state.blurred else ON_EXACT
        self.run.verdicts.fail(self.state, channel, finding, (rank, 0), self.state.already_failed)

    def set_status(self, channel: FlagOrQueue, key: AbstractValue, status: AbstractValue) -> None:
        self.state.status[channel, key] = status
        self.state.set_site((channel, key), self.run.steps, self.site)


def handle_class(type: ir.Type) -> str:
    return type.name.partition("<")[0].rpartition("::")[2] if isinstance(type, ir.Handle) else ""


def _is_in_checkout(frame: WalkFrame) -> bool:
    return "checkout" in frame.function.qualifiers


def users_call(site: LintSite) -> LintSite:
    """The site itself, or if it lies in a checkout's library, the user's call of that."""
    location, stack = site
    while len(stack) > 1 and _is_in_checkout(stack[-1]):
        location, stack = stack[-1].called_at, stack[:-1]
    return LintSite(location, stack)


def chain(site: LintSite) -> str:
    """Such as "in Compute, called from add.asc:45, called from add.asc:60"."""
    frames = [frame for frame in users_call(site).stack[1:] if "vec_scope" not in frame.function.qualifiers]
    if not frames:
        return ""
    callers = [f"called from {brief(frame.called_at)}" for frame in reversed(frames)]
    return ", ".join([f"in {frames[-1].function.name}", *callers[:LONGEST_CHAIN]])


def brief(location: Location) -> str:
    return f"{location.file.rpartition('/')[2]}:{location.line}"


def finding_at(site: LintSite, rule: str, message: str, severity: Severity = "error", **parts: Any) -> Finding:
    calls = tuple(frame.called_at for frame in reversed(site.stack[1:]))
    return Finding(rule, severity, message, site.location, context=chain(site), stack=calls, **parts)


def related_at(site: LintSite, message: str) -> Related:
    return Related(users_call(site).location, message, chain(site))
