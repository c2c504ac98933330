"""When Python searches for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_SEARCHES = 50_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Imports, the IR and the checks keep many small objects and little garbage. Frequent searches only cost time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and max(thresholds[0], _OBJECTS_BETWEEN_SEARCHES), *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
