"""What a caller asks of an exploration, beyond a run's request."""

from pathlib import Path
from typing import NamedTuple


class ExploreOptions(NamedTuple):
    launches: int = 40  # shrinking a fault takes some more
    most_elements: int = 1 << 24  # in all the tensors of a launch
    write: Path | None = None
