"""Special registers that one operation leaves for a later one, such as the result of a comparison.

They are found among a core's states, as the arrays that an operation replaces. Each then stands as a small memory.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region

MOST_BYTES = 256


class KeptRegister:
    def __init__(self, core: Core, state: object, attribute: str) -> None:
        self._state, self._attribute = state, attribute
        name = type(state).__name__ + f".{attribute}" * (attribute != "data")
        self.memory = Memory(name, np.zeros(MOST_BYTES, np.uint8), name, 0, False, core)
        self.region = Region(self.memory.whole, 0, 1)
        self.dtype: DType = DTYPES["uint8"]
        self._held: Any = None

    def fetch(self) -> bool:
        """Copy it to its memory, if it has been replaced since the last time."""
        held = getattr(self._state, self._attribute)
        if held is self._held or (values := _values_in(held)) is None:
            return False
        self._held, self.dtype = held, DTYPES.get(values.dtype.name, DTYPES["uint8"])
        self.region = Region(self.memory.whole, 0, values.nbytes)
        self.region.put(self.memory.data, np.frombuffer(values.tobytes(), np.uint8))
        return True

    def restore(self) -> None:
        """Give it what its memory holds, for an operation that is run again."""
        if isinstance(self._held, np.ndarray):
            self._held = self.region.get(self.memory.data).view(self._held.dtype).copy()
        setattr(self._state, self._attribute, self._held)


class KeptRegisters:
    """Those of one core."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.known: dict[tuple[type, str], KeptRegister] = {}

    def holding(self, data: bytes) -> list[KeptRegister]:
        """Those whose first element this is."""
        fitting = (each for each in self.known.values() if each.dtype.size == len(data))
        return [each for each in fitting if each.memory.data[: len(data)].tobytes() == data]

    def replaced(self) -> list[KeptRegister]:
        """Since the last time that this was asked."""
        return list(self._replaced())

    def _replaced(self) -> Iterator[KeptRegister]:
        for state in self._core.states.values():
            for attribute, held in getattr(state, "__dict__", {}).items():
                if attribute != "tags" and _values_in(held) is not None:
                    key = type(state), attribute
                    register = self.known.get(key) or self.known.setdefault(
                        key, KeptRegister(self._core, state, attribute)
                    )
                    if register.fetch():
                        yield register


def _values_in(held: object) -> Array | None:
    """An array, alone or with its tag."""
    values = held[0] if held.__class__ is tuple and held else held
    return values if isinstance(values, np.ndarray) and 0 < values.nbytes <= MOST_BYTES else None
