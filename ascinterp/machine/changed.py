"""Numbers that C++ silently changed, followed until they become an offset into GM.

Each carries the value that exact arithmetic would have given. It turns into a plain number again when the two meet,
as when -1 is added as an unsigned number, and when code picks bits or a remainder out of it, as a hash does.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ascinterp.machine.stack import Stack

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.memory import Buffer

ADDRESS_SPAN = 1 << 64
LONGEST_SCALING_SHIFT = 7  # a longer shift to the right picks the top bits of a hash
_ALIGNMENT_BITS = 0xFFF  # a mask that clears no others rounds down


class Change(NamedTuple):
    """Where a number first became another."""

    core: Core
    stack: Stack
    how: str  # completes "BEFORE ... AFTER", as "wraps to" does
    before: int
    after: int
    help: str


class ChangedInt(int):
    """Without a `change`, it is a negative number that was made unsigned on purpose, and may yet wrap back."""

    exact: int
    change: Change | None

    def becomes_offset(self, buffer: Buffer, offset: int, stack: Stack | None = None) -> None:
        """It went into the address of byte `offset` of the buffer's memory, in the statement `stack`."""
        if self.change is None or buffer.memory.kind != "GM":
            return
        if self.exact < 0 and not buffer.start <= offset < buffer.end:
            return  # such as the row before the first: wrong only if it is touched, and then out of bounds
        core, origin, how, before, after, help = self.change
        use = f"{int(self):,} goes into an address in `{buffer.name}`, where exact arithmetic gives {self.exact:,}"
        is_elsewhere = stack is not None and stack[0].location.line != origin[0].location.line
        core.report(
            "changed-offset",
            f"{before:,} {how} {after:,}, and then becomes an offset into GM",
            stack=origin,
            label="" if is_elsewhere else use,
            related=[core.related(stack, use)] if stack and is_elsewhere else [],
            help=help,
            severity="warning",
            buffers=[buffer.name],
        )

    def __neg__(self) -> int:
        return changed(-int(self), -self.exact, self.change)

    def __floordiv__(self, other: int) -> Any:
        if other.__class__ is not int or self.exact < 0:
            return int(self) // other
        return changed(int(self) // other, self.exact // other, self.change)

    def __lshift__(self, count: int) -> Any:
        return self * (1 << count)

    def __rshift__(self, count: int) -> Any:
        if count.__class__ is int and count <= LONGEST_SCALING_SHIFT:
            return self // (1 << count)
        return int(self) >> count

    def __and__(self, mask: int) -> Any:
        if mask.__class__ is int and rounds_down(mask):
            return changed(int(self) & mask, self.exact & (mask | ~_ALIGNMENT_BITS), self.change)
        return int(self) & mask


class ChangedFloat(float):
    """A whole number that its floating-point type could not hold."""

    exact: int
    change: Change


def rounds_down(mask: int) -> bool:
    """Whether a mask keeps a number's size. One of exactly 32 bits cuts it on purpose."""
    return mask != 0xFFFFFFFF and mask | _ALIGNMENT_BITS in (-1, 0xFFFFFFFF, ADDRESS_SPAN - 1)


def changed(value: int, exact: int, change: Change | None) -> int:
    if (exact - value) % ADDRESS_SPAN == 0 or abs(exact) > ADDRESS_SPAN << 1:  # only a hash grows so large
        return value
    number = ChangedInt(value)
    number.exact, number.change = exact, change
    return number


def rounded(value: float, exact: int, change: Change) -> float:
    if value == exact or abs(exact) > ADDRESS_SPAN:
        return value
    number = ChangedFloat(value)
    number.exact, number.change = exact, change
    return number


def _on_integers(function: Callable[[int, int], int]) -> Callable[[Any, Any], Any]:
    def method(left: Any, right: Any) -> Any:
        if left.__class__ is int:
            return changed(function(left, int(right)), function(left, right.exact), right.change)
        if right.__class__ is int:
            return changed(function(int(left), right), function(left.exact, right), left.change)
        if left.__class__ is not right.__class__:  # an address, say, which has its own arithmetic
            return NotImplemented
        value = function(int(left), int(right))
        if function is operator.sub and left.change is right.change:  # a remainder, worked out by hand
            return value
        return changed(value, function(left.exact, right.exact), left.change or right.change)

    return method


def _on_floats(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(left: Any, right: Any) -> Any:
        if not isinstance(left, float) or not isinstance(right, float):
            return NotImplemented
        value = function(float(left), float(right))
        if not left.is_integer() or not right.is_integer():  # scaled by a fraction, it is no longer a count
            return value
        sides = [side.exact if isinstance(side, ChangedFloat) else int(side) for side in (left, right)]
        change = next(side.change for side in (left, right) if isinstance(side, ChangedFloat))
        return rounded(value, function(*sides), change)

    return method


def _reflected(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda right, left: method(left, right)


for _kind, _on in ((ChangedInt, _on_integers), (ChangedFloat, _on_floats)):
    for _name in ("add", "sub", "mul"):
        _method = _on(getattr(operator, _name))
        setattr(_kind, f"__{_name}__", _method)
        setattr(_kind, f"__r{_name}__", _reflected(_method))
