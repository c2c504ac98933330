"""Applies the order that a call puts between pipes by itself. Its row states that, for runs and for lint."""

from collections.abc import Sequence

from ascinterp.machine.core import Core
from ascinterp.spec.table import ALL_PIPES, own_order


def order_before(core: Core, operation: str) -> None:
    _apply(core, own_order(operation, core.chip).before)


def order_after(core: Core, operation: str) -> None:
    _apply(core, own_order(operation, core.chip).after)


def _apply(core: Core, pairs: Sequence[tuple[str, str]]) -> None:
    for earlier, later in pairs:
        if (earlier, later) == ALL_PIPES:
            core.barrier_all()
        else:
            core.order(core.pipes[earlier], core.pipes[later])
