"""Small corpus kernels from command to verdict, against `python -c "import numpy"`. The cache is warm."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

KERNELS = Path(__file__).parent.parent / "corpus" / "kernels"
TARGET, REPEATS = 10, 3


def seconds(*arguments: str) -> float:
    """The least processor time of several runs, which other work on the machine disturbs less than the clock."""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # idle BLAS threads spin, and would count as work
    times = []
    for _ in range(REPEATS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def ratios() -> Iterator[tuple[str, float]]:
    for source in sorted(KERNELS.glob("*.asc")):
        yield source.name, seconds("-m", "ascinterp", "run", str(source)) / seconds("-c", "import numpy")
