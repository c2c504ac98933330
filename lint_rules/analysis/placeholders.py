"""A state with placeholders for the values that differ between visits, and the filling in of those placeholders."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable
from math import inf

from ascinterp import ir
from ascinterp.lint_rules.analysis.arithmetic import Arithmetic
from ascinterp.lint_rules.analysis.facts import Facts, bounds, facts_about, implies
from ascinterp.lint_rules.analysis.joins import join_pointers
from ascinterp.lint_rules.analysis.order import PipeOrder
from ascinterp.lint_rules.analysis.state import (
    ALL_BYTES,
    LARGEST_MASKED,
    Cells,
    PathState,
    bytes_at,
    differing,
    value_at,
)
from ascinterp.lint_rules.analysis.values import (
    ANY,
    NUMBER,
    AbstractBuffer,
    AbstractPointer,
    AbstractValue,
    Linear,
    Number,
    Symbol,
    add,
    remainder,
    scale,
    unknown,
)


class Anything:
    """A placeholder that any value fits."""


class Pattern:
    """What `state` has in common with the visits that `earlier` stands for."""

    def __init__(self, state: PathState, named: Container[ir.Var], earlier: Pattern | None) -> None:
        self.named = named
        self.first_serial = unknown().terms[0][0].serial  # later symbols are placeholders, or were made by the run
        self.placeholders: set[tuple[Hashable, int]] = set()
        self.open_buffers: set[Hashable] = set()  # those that stand for any other in the same memory
        self.used: dict[Hashable, tuple[int, Cells]] = {}  # the bytes that the run read or wrote, and their cells
        self._needed_facts: Facts = {}
        head = self.head = state.copy()
        head.points, head.doubtful, head.touched, head.order = 0, True, {}, PipeOrder()
        head.memory = {base: cells for base, cells in state.memory.items() if self._reaches(base)}
        if earlier:
            # Giving up one fact at a time would take a run for each.
            head.facts = earlier.head.facts if implies(state.facts, earlier.head.facts) else {}
            head.notes = {key: note for key, note in state.notes.items() if earlier.head.notes.get(key) == note}
            for base in dict(differing(head, earlier.head) + differing(earlier.head, head)):
                self._hold_places(base, state, earlier)
        head.touched.clear()
        self.first_buffer = AbstractBuffer().serial  # later ones were made by the run

    def _reaches(self, base: Hashable) -> bool:
        if isinstance(base, ir.Var):
            return base.address_taken or base in self.named
        return not (isinstance(base, ir.Global) and base.is_constant)

    def _hold_places(self, base: Hashable, state: PathState, earlier: Pattern) -> None:
        ours, theirs = state.memory.get(base, {}), earlier.head.memory.get(base, {})
        self.head.memory[base] = ours
        for at, (size, _) in (theirs | ours).items() if ours is not theirs else ():
            if ours.get(at) != theirs.get(at):
                old, new = value_at(theirs, at, size), value_at(ours, at, size)
                placeholder = _placeholder(
                    old, earlier.head.facts, new, state.facts, (base, at) in earlier.placeholders
                )
                self.head.store(base, at, size, placeholder)
                self.placeholders.add((base, at))
                if (
                    isinstance(placeholder, AbstractPointer)
                    and isinstance(new, AbstractPointer)
                    and placeholder.base != new.base
                ):
                    self.open_buffers.add(placeholder.base)

    def narrow(self, finals: list[PathState], givens: Iterable[AbstractValue]) -> None:
        """After the run: only what it touched need fit. `givens` are the values that any code can get."""
        head = self.head
        assert head.touched is not None
        for base in {base: None for state in (head, *finals) for base in state.memory}:
            if mask := ALL_BYTES if base in self.named or base not in head.memory else head.touched.get(base, 0):
                self.used[base] = mask, _within(head.memory.get(base, {}), mask)
        if head.facts:
            read = (value for _, cells in self.used.values() for _, value in cells.values())
            ids = (id for _, id in head.status)
            self._needed_facts = facts_about(head.facts, (*read, *ids, *givens))

    def fit(self, state: PathState, arithmetic: Arithmetic) -> Filling | None:
        """None if the state is not one of those that the pattern stands for."""
        head = self.head
        if not (implies(state.facts, self._needed_facts) and head.notes.items() <= state.notes.items()):
            return None
        if any(self._reaches(base) for base in state.memory.keys() - head.memory.keys()):
            return None
        filling = Filling(self, arithmetic)
        for base, (mask, cells) in self.used.items():
            ours = state.memory.get(base, {})
            if ours is head.memory.get(base) or base not in head.memory:
                continue
            if not _within(ours, mask).keys() <= cells.keys():
                return None
            for at, cell in cells.items():
                if ours.get(at) != cell and not (
                    (base, at) in self.placeholders and filling.bind(cell[1], value_at(ours, at, cell[0]), state.facts)
                ):
                    return None
        return filling


def _within(cells: Cells, mask: int) -> Cells:
    if mask in (0, ALL_BYTES):
        return cells if mask else {}
    if min(cells, default=0) < 0 or max(cells, default=0) > LARGEST_MASKED // 2:
        return {at: cell for at, cell in cells.items() if mask & bytes_at(at, cell[0])}
    return {at: cell for at, cell in cells.items() if mask >> at & (1 << cell[0]) - 1}  # the same, with no call


def _placeholder(
    old: AbstractValue, old_facts: Facts, new: AbstractValue, new_facts: Facts, was_placeholder: bool
) -> AbstractValue:
    if isinstance(old, NUMBER) and isinstance(new, NUMBER):
        (low, high), (least, most) = bounds(old_facts, old), bounds(new_facts, new)
        # The lower bound tells the first iteration from the rest, and a bit may be the number of a buffer.
        low = min(low, least) if least >= low or not was_placeholder else 0 if least >= 0 else -inf
        return unknown((low, 1 if max(high, most) <= 1 else inf))
    if isinstance(old, AbstractPointer) and isinstance(new, AbstractPointer) and (joined := join_pointers(old, new)):
        return joined
    is_number = isinstance(old, int | Linear | None) and isinstance(new, int | Linear | None)
    return unknown() if is_number and (old, new) != (None, None) else Anything()


class Filling:
    """What the placeholders, and the unknowns that a run on them made, stand for on one visit."""

    def __init__(self, pattern: Pattern, arithmetic: Arithmetic) -> None:
        self.pattern = pattern
        self.arithmetic = arithmetic
        self.wholes: dict[Hashable, AbstractValue] = {}
        self.bound: dict[Symbol, Number] = {}
        self.symbols: dict[Symbol, Number] = {}  # those too, and what the run made of them
        self.buffers: dict[Hashable, Hashable] = {}
        self.facts: Facts = {}

    def bind(self, placeholder: AbstractValue, value: AbstractValue, facts: Facts) -> bool:
        """Returns whether the value fits."""
        self.wholes[placeholder] = value
        if isinstance(placeholder, Linear):
            symbol = placeholder.terms[0][0]
            if not isinstance(value, NUMBER):
                return value is None and symbol.bounds == ANY
            self.bound[symbol] = value
            low, high = bounds(facts, value)
            return symbol.bounds[0] <= low and high <= symbol.bounds[1]
        if isinstance(placeholder, AbstractPointer):
            if not isinstance(value, AbstractPointer) or remainder(placeholder.offset, 32) not in (
                None,
                remainder(value.offset, 32),
            ):
                return False
            if placeholder.base == value.base:
                return True
            if not (isinstance(placeholder.base, AbstractBuffer) and isinstance(value.base, AbstractBuffer)):
                return False
            return placeholder.base in self.pattern.open_buffers and placeholder.base.memory in ("", value.base.memory)
        return True

    def carry_over(self, final: PathState, state: PathState) -> None:
        """Give `state` the values and notes that the run ended with."""
        head, self.facts = self.pattern.head, final.facts
        self.symbols = self.bound.copy()
        for base, (mask, before) in self.pattern.used.items():
            state.touch(base, mask)
            if (cells := final.memory.get(base, {})) is not head.memory.get(base):
                ours, after = state.memory.get(base, {}), _within(cells, mask)
                stale = {at for at in _within(ours, mask) if after.get(at) != before.get(at)}
                changed = {at: (cell[0], self._value(cell[1])) for at, cell in after.items() if cell != before.get(at)}
                state.memory[base] = {at: cell for at, cell in ours.items() if at not in stale} | changed
                if base not in final.memory and not state.memory[base]:
                    del state.memory[base]
        state.notes = {
            self._note(key): self._note(note) if head.notes.get(key) != note else note
            for key, note in final.notes.items()
        }

    def _note(self, note: AbstractValue) -> AbstractValue:
        """A note is a value, or a named tuple that holds some."""
        if isinstance(note, tuple) and hasattr(note, "_make") and not isinstance(note, Linear | AbstractPointer):
            return note._make(map(self._value, note))  # type: ignore[no-any-return]
        return self._value(note)

    def _value(self, value: AbstractValue) -> AbstractValue:
        if isinstance(value, Linear | AbstractPointer | Anything) and value in self.wholes:
            return self.wholes[value]
        if isinstance(value, Linear):
            return self._number(value)
        if not isinstance(value, AbstractPointer):
            return value
        base = value.base
        if type(base) is AbstractBuffer and (
            base in self.pattern.open_buffers or base.serial > self.pattern.first_buffer
        ):
            return AbstractPointer(
                self.buffers.setdefault(base, AbstractBuffer(base.memory, base.end)), self._number(value.offset)
            )
        return AbstractPointer(base, self._number(value.offset))

    def _number(self, number: Number) -> Number:
        if isinstance(number, int):
            return number
        total: Number = number.constant
        for symbol, factor in number.terms:
            total = add(total, scale(self._symbol(symbol), factor))
        return total

    def _symbol(self, symbol: Symbol) -> Number:
        alone = Linear(((symbol, 1),), 0)
        if symbol.serial < self.pattern.first_serial:
            return alone
        if symbol not in self.symbols:
            operands = tuple(map(self._number, symbol.operands)) if symbol.op else ()
            derived = self.arithmetic.derived(symbol.op, operands, symbol.bounds) if symbol.op else None
            self.symbols[symbol] = unknown(bounds(self.facts, alone)) if derived is None else derived
        return self.symbols[symbol]
