"""The table of operations: a row for each, in a module of `rows/` for each family, loaded on first use."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from ascinterp.spec.chips import Chip
from ascinterp.spec.effort import ORDINARY, Effort
from ascinterp.spec.limits import Limit


class Destroys(NamedTuple):
    """Bytes that a call leaves with no meaning: its scratch space, a source that it reuses, or reserved memory."""

    place: str  # an operand; or "UB", with `offset` as the address
    bytes: int | str
    offset: int | str = 0
    when: str = ""


class OwnOrder(NamedTuple):
    """The flags that a call sets and waits for by itself, around its work. Each is an earlier and a later pipe."""

    before: Sequence[tuple[str, str]] = ()
    after: Sequence[tuple[str, str]] = ()
    chips_with: str = ""  # a field of Chip; if empty, on all


ALL_PIPES = ("ALL", "ALL")
NO_ORDER = OwnOrder()
AWAITS_VECTOR = OwnOrder(after=[("V", "S")])  # scalar code needs its result
# For a call whose order comes from its arguments or from other cores. Its function gives that, and lint takes the most.
ANY_ORDER = OwnOrder([ALL_PIPES], [ALL_PIPES])


class Op(NamedTuple):
    name: str  # as in ASC_OP
    pipe: str = ""  # empty for scalar code, and where the arguments decide
    reads: Sequence[str] = ()  # the parameters whose memory it reads, in the order that `steps` takes them
    writes: Sequence[str] = ()
    limits: Sequence[Limit] = ()  # in the order that they are judged
    idle: str = ""  # when the call does nothing, so that only the compiler can object
    steps: tuple[str, ...] = ()  # of a call that works lane by lane: each instruction takes the result of the last
    destroys: Sequence[Destroys] = ()
    effort: Effort = ORDINARY
    counts: Sequence[str] = ()  # like the numbers in `idle`, these must not be cut to fit their types
    orders: OwnOrder = NO_ORDER


class CoreState(NamedTuple):
    """Something that a core remembers between calls, and that conditions may ask for as `state.NAME`."""

    initial: object
    changed_by: tuple[str, ...]


STATES = {
    "stack_start": CoreState(None, ("tpipe.New",)),
    "counter_mode": CoreState(False, ("vector.SetMaskCount",)),
    "offered_event_ids": CoreState((), ("sync.AllocEventID", "sync.FetchEventID")),
}


def plain(family: str, names: str, effort: Effort = ORDINARY) -> list[Op]:
    """Rows for calls of which there is nothing more to say."""
    return [Op(f"{family}.{name}", effort=effort) for name in names.split()]


@cache
def rows_of(family: str) -> Sequence[Op]:
    module = f"ascinterp.spec.rows.{family}"
    rows: Sequence[Op] = import_module(module).ROWS if find_spec(module) else ()
    return rows


@cache
def row_of(name: str) -> Op | None:
    return next((row for row in rows_of(name.partition(".")[0]) if row.name == name), None)


def own_order(name: str, chip: Chip) -> OwnOrder:
    orders = row.orders if (row := row_of(name)) else NO_ORDER
    return orders if not orders.chips_with or getattr(chip, orders.chips_with) else NO_ORDER


@cache
def effort_of(instruction: str) -> Effort:
    """Of a Reg instruction, or of a step of a LocalTensor call."""
    row = row_of(f"reg.{instruction}") or row_of(f"vector.{instruction}")
    return row.effort if row else ORDINARY
