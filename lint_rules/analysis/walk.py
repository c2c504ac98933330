"""Runs one entry point on unknown inputs. Statements take a list of states to a list of states."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from ascinterp import ir
from ascinterp.findings import Finding, Location
from ascinterp.lint_rules.analysis import loops, reuse
from ascinterp.lint_rules.analysis.arithmetic import any_of, is_integer
from ascinterp.lint_rules.analysis.branches import stand_in, stands_alone
from ascinterp.lint_rules.analysis.effects import Effects
from ascinterp.lint_rules.analysis.expressions import Evaluator, is_aggregate, sure_loads
from ascinterp.lint_rules.analysis.facts import assume, truth
from ascinterp.lint_rules.analysis.index import Index, callee_of, is_vector_function
from ascinterp.lint_rules.analysis.joins import join_alike, join_all
from ascinterp.lint_rules.analysis.order import Footprints
from ascinterp.lint_rules.analysis.sdk_calls import SdkCalls
from ascinterp.lint_rules.analysis.state import EVERY_CHANNEL, LintSite, PathState, WalkFrame
from ascinterp.lint_rules.analysis.step import WalkObserver
from ascinterp.lint_rules.analysis.summaries import LoopSummary
from ascinterp.lint_rules.analysis.turns import FEW_STATES, MOST_STATES, Turn
from ascinterp.lint_rules.analysis.unknown_code import DEEPEST_CALL, can_enter, pass_over_call, pass_over_opaque
from ascinterp.lint_rules.analysis.values import (
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Outside,
    is_blurred,
)
from ascinterp.lint_rules.analysis.verdicts import ENTRY, Verdicts
from ascinterp.spec.chips import Chip

# An entry point may take this many steps, and more in proportion to the code that it reaches.
FREE_STEPS = 150_000
STEPS_PER_STATEMENT = 20
NEW_STORES = ("queue.New", "tpipe.NewTBuf")
LARGEST_CONSTANT = 1024  # bytes; a larger table is data, and steers nothing


class TooComplex(Exception):
    """The entry point has more paths than lint will follow."""


@dataclass
class Exits:
    """States that have jumped out of the statements being run."""

    breaks: list[PathState] = field(default_factory=list)
    continues: list[PathState] = field(default_factory=list)
    returns: list[PathState] = field(default_factory=list)
    result: ir.Var | None = None
    in_switch: bool = False

    def inside(self, loop: ir.Loop) -> Exits:
        return Exits([], [], self.returns, self.result, loop.kind == "switch")


class PathWalk:
    reuses = True  # whether one run of some code may stand for many visits

    def __init__(
        self,
        entry: ir.Function,
        core: str,
        chip: Chip,
        index: Index,
        observers: Sequence[WalkObserver],
        turn: Turn | None = None,
    ) -> None:
        self.entry = entry
        self.is_kernel = "global" in entry.qualifiers  # otherwise nothing is known of what ran before it
        self.core = core
        self.chip = chip
        self.index = index
        self.observers = observers
        self.turn = turn or Turn()
        self.evaluator = Evaluator(self._initialise)
        self.verdicts = Verdicts()
        self.footprints = Footprints()
        self.effects = Effects()
        self.stack: tuple[WalkFrame, ...] = ()
        self.exits = Exits()
        self.entered: set[ir.Function] = set()
        self.steps = 0
        self.allowed_steps = FREE_STEPS
        self.vf_depth = 0
        self.marked = 0  # the points met since the innermost call or loop began
        self.passed_over = 0  # how often a condition has kept every path out of some code
        self.summarising = 0  # how many of the enclosing loops are being run on widened values
        self.trace: list[tuple[ir.Stmt, Hashable]] = []  # each balancing operation, with the state that it left
        self.loops: dict[tuple[ir.Loop, tuple[WalkFrame, ...]], LoopSummary] = defaultdict(LoopSummary)
        self.visits: dict[tuple[ir.Stmt, tuple[WalkFrame, ...]], reuse.Visits] = defaultdict(reuse.Visits)
        self.givens: list[AbstractValue] = []  # the unknowns that SDK calls give alike everywhere
        self.is_complete = False
        self.met_opaque = False
        self.gaps: dict[LintSite, tuple[str, str]] = {}  # where it stopped following something: a rule and a message
        self._key_tests: set[ir.Stmt] = set()
        self._branches = cache(self._branches_left)
        self._sdk_calls = SdkCalls(self)

    def findings(self) -> list[Finding]:
        """Run the entry point. If that is too much work, `is_complete` stays false and only what is proven is told."""
        state = PathState()
        state.points = ENTRY
        if not self.is_kernel:
            state.forget(EVERY_CHANNEL)
        for observer in self.observers:
            observer.start(self, state)
        for parameter in self.entry.parameters:
            self.evaluator.write(state, parameter, _any_argument(parameter))
        try:
            finals = self.enter(self.entry, self.entry.location, [state], None)
        except (TooComplex, RecursionError):
            return [*self.verdicts.value_faults(is_complete=False), *self.verdicts.proven_races]
        self.is_complete = True
        for final in finals if self.is_kernel else ():
            for observer in self.observers:
                observer.finish(self, final)
        return [*self.verdicts.value_faults(is_complete=True), *self.verdicts.path_faults(finals, self.turn.follows)]

    @property
    def in_library(self) -> bool:
        return "library" in self.stack[-1].function.qualifiers

    def site(self, location: Location) -> LintSite:
        """The innermost place in the user's code."""
        stack = self.stack
        while len(stack) > 1 and not stack[-1].function.qualifiers.isdisjoint(("library", "implicit")):
            location, stack = stack[-1].called_at, stack[:-1]
        return LintSite(location, stack)

    def mark(
        self, states: list[PathState], statement: ir.Stmt, which: Hashable, description: str, may_clear: bool = True
    ) -> int:
        """Note that these paths go through a point that the user wrote. They `may_clear` it of a race seen earlier."""
        if self.vf_depth or self.in_library:
            return 0
        key = statement, which
        bit = self.verdicts.bits.get(key) or self.verdicts.point(key, self.site(statement.location), description)
        self.marked |= bit
        for state in states:
            state.points |= bit
            if state.touched is None:  # not a run on placeholders
                self.verdicts.reached |= bit
            if state.order.clean and not self.summarising:
                self.verdicts.reached_exactly |= bit
            state.order.pass_through(bit if may_clear and not self.summarising else bit & ~self.verdicts.suspected)
        return bit

    def block(self, statements: list[ir.Stmt], states: list[PathState], is_else: bool = False) -> list[PathState]:
        if statements and len(states) > FEW_STATES:
            states = self.thin_out(states)
        for statement in statements:
            if not states:
                break
            self.steps += len(states)
            if type(statement) is ir.Assign:
                self._assign(statement, states)
            elif type(statement) is ir.Intrinsic:
                states = self._sdk_calls.make(statement, states)
            elif type(statement) is ir.Declare:
                self._declare(statement, states)
            elif type(statement) is ir.Call:
                states = self._call(statement, states)
            elif type(statement) is ir.If:
                states = self._if(statement, states, ends_chain=is_else and statement is statements[-1])
            elif type(statement) is ir.Loop:
                states = self._loop(statement, states)
            elif isinstance(statement, ir.Opaque):
                pass_over_opaque(self, statement, states)
            else:
                self._jump(statement, states)
                states = []
        if self.steps > self.allowed_steps:
            raise TooComplex
        return states

    def thin_out(self, states: list[PathState]) -> list[PathState]:
        """Before more code runs on too many states: put off some flags and queues, or give them up and say so."""
        if len(states) <= FEW_STATES:
            return states
        states, has_given_up = self.turn.thin_out(join_alike(states))
        if has_given_up:
            message = f"a flag or queue is in over {MOST_STATES} states at once here, so it was not checked"
            self.gaps[self.site(self.stack[-1].function.location)] = "limit", message
        return states

    def renew_budget(self, test: ir.Stmt) -> None:
        """Each test of the tiling key starts what is really another kernel."""
        if test not in self._key_tests:
            self._key_tests.add(test)
            self.allowed_steps = max(self.allowed_steps, self.steps + FREE_STEPS)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.allowed_steps:
            raise TooComplex

    def fork(
        self, condition: ir.Expr, states: list[PathState], steers: bool = False
    ) -> tuple[list[PathState], list[PathState], bool]:
        """The states in which `condition` holds, those in which it does not, and whether any had to be split."""
        holding: list[PathState] = []
        failing: list[PathState] = []
        has_split = False
        for state in states:
            value = self.evaluator.condition(state, condition)
            known = truth(state.facts, value)
            if known is not None:
                (holding if known else failing).append(state)
                continue
            has_split = True
            self.spend(1 + len(state.memory) // 32)
            state.blurred |= steers and is_blurred(value)
            other = state.copy()
            holding += [state] if assume(state.facts, value, True) else []
            failing += [other] if assume(other.facts, value, False) else []
        return holding, failing, has_split

    def enter(
        self, function: ir.Function, at: Location, states: list[PathState], result: ir.Var | None
    ) -> list[PathState]:
        if function not in self.entered:
            self.entered.add(function)
            self.allowed_steps += STEPS_PER_STATEMENT * self.index.size(function)
        stack, exits = self.stack, self.exits
        is_vf = is_vector_function(function)
        self.stack, self.exits = (*stack, WalkFrame.of(function, at)), Exits(result=result)
        self.vf_depth += is_vf
        for piece, dead in self.index.parts(function):
            states = self.block(piece, states)
            for state in states if dead else ():
                state.remove(dead)
        finals = states + self.exits.returns
        for state in finals:
            state.remove(self.index.variables(function))
        finals = join_alike(finals)
        self.vf_depth -= is_vf
        self.stack, self.exits = stack, exits
        return finals

    def _assign(self, assignment: ir.Assign, states: list[PathState]) -> None:
        evaluator = self.evaluator
        for state in states:
            evaluator.has_met_buffer = False
            evaluator.assign(state, assignment.target, assignment.value)
            if evaluator.has_met_buffer and state.order.clean:
                self._dereference(assignment, state)

    def _dereference(self, assignment: ir.Assign, state: PathState) -> None:
        target = assignment.target
        # Afterwards, an index that was assigned to would lead somewhere else.
        loads = [place for place in sure_loads(assignment.value) if target not in place.walk()]
        for place in (*loads, *sure_loads(target)):
            for observer in self.observers:
                observer.dereference(self, state, assignment, place, is_write=place is target)

    def _declare(self, declaration: ir.Declare, states: list[PathState]) -> None:
        variable = declaration.variable
        for state in states:
            state.memory.pop(variable, None)
            for observer in self.observers if variable.space and is_aggregate(variable.type) else ():
                observer.declare(self, state, declaration)

    def _if(self, statement: ir.If, states: list[PathState], ends_chain: bool) -> list[PathState]:
        was_sure = len(states) == 1 and not states[0].doubtful
        holding, failing, has_split = self.fork(statement.condition, states, bool(self.index.balancing(statement)))
        for state in holding + failing if has_split else ():
            state.doubtful = True
        if (statement.then and not holding) or (statement.otherwise and not failing):
            self.passed_over += 1
        if holding and (statement.then or not self.exits.in_switch):
            self.mark(holding, statement, True, "on the path where this condition holds")
        # Nobody wrote the last case of `if ... else if`, or of a switch, so it may be one that cannot happen.
        if failing and (statement.otherwise or not (ends_chain or self.exits.in_switch)):
            self.mark(failing, statement, False, "on the path where this condition is false")
        first, second = self._branches(statement) if self.turn.number > 1 else statement.blocks()
        then, otherwise = self.block(first, holding), self.block(second, failing, is_else=True)
        states = join_alike(then + otherwise)
        if was_sure and then and otherwise and len(states) == 1:
            states[0].doubtful = False
        return states

    def _branches_left(self, statement: ir.If) -> list[list[ir.Stmt]]:
        """A later turn leaves out each branch that makes queues or buffers of its own, and has no call that is due."""
        left = []
        for branch in statement.blocks():
            calls = {call for each in branch for call in self.index.balancing(each)}
            has_own = any(isinstance(call, ir.Intrinsic) and call.op.startswith(NEW_STORES) for call in calls)
            is_done = has_own and calls.isdisjoint(self.turn.due) and stands_alone(branch)
            left.append(stand_in(branch) if is_done else branch)
        return left

    def _loop(self, loop: ir.Loop, states: list[PathState]) -> list[PathState]:
        if loop.kind == "switch" or (self.vf_depth and not self.summarising):
            return loops.run_loop(self, loop, states)
        return reuse.through(self, loop, loop, states, partial(loops.run_loop, self, loop))

    def _jump(self, statement: ir.Stmt, states: list[PathState]) -> None:
        exits = self.exits
        if not isinstance(statement, ir.Return):
            (exits.breaks if isinstance(statement, ir.Break) else exits.continues).extend(states)
            return
        if statement.value and exits.result:
            for state in states:
                self.evaluator.assign(state, exits.result, statement.value)
        exits.returns.extend(states)

    def _call(self, call: ir.Call, states: list[PathState]) -> list[PathState]:
        evaluator = self.evaluator
        function = callee_of(call) or self._resolve(call, states)
        if not isinstance(function, ir.Function) or not can_enter(self, function, call):
            pass_over_call(self, call, function, states)
            return states
        for state in states:
            if call.result:
                state.memory.pop(call.result, None)
            for parameter, argument in zip(function.parameters, call.arguments, strict=True):
                evaluator.assign(state, parameter, argument)
        was_sure = len(states) == 1 and not states[0].doubtful
        if callee_of(call) and not self.index.is_formula(function):
            follow = partial(self.enter, function, call.location, result=call.result)
            states = reuse.through(self, call, function, states, follow)
        else:
            states = self.enter(function, call.location, states, call.result)
        if was_sure and len(states) == 1:
            states[0].doubtful = False
        return states

    def _resolve(self, call: ir.Call, states: list[PathState]) -> AbstractValue:
        """What a pointer calls, if that is the same in every state."""
        callees = list(dict.fromkeys(self.evaluator.value(state, call.callee) for state in states))
        for callee in callees:
            if isinstance(callee, ir.Function):
                for observer in self.observers:
                    observer.resolve(self, call, callee)
        return callees[0] if len(callees) == 1 else None

    def _initialise(self, state: PathState, constant: ir.Global) -> None:
        state.memory[constant] = {}
        function = constant.initializer
        if (
            constant.type.size <= LARGEST_CONSTANT
            and function
            and len(function.parameters) == 1
            and len(self.stack) < DEEPEST_CALL
        ):
            scratch = PathState()
            scratch.memory[constant] = {}
            self.evaluator.write(scratch, function.parameters[0], AbstractPointer(constant, 0))
            if constant not in self.index.constants:
                self.index.constants[constant] = {}
                if finals := self.enter(function, function.location, [scratch], None):
                    self.index.constants[constant] = join_all(finals).memory.get(constant, {})
            state.memory[constant] = self.index.constants[constant]


def _any_argument(parameter: ir.Var) -> AbstractValue:
    if isinstance(parameter.type, ir.Pointer):
        return AbstractPointer(AbstractBuffer() if parameter.space not in ("", "gm") else Outside(), 0)
    return any_of(parameter.type) if isinstance(parameter.type, ir.Scalar) and is_integer(parameter.type) else None
