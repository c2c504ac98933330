"""Small corpus kernels from command to verdict, against `python -c "import numpy"`. The cache is warm."""

import os
import subprocess
import sys
from pathlib import Path

KERNELS = Path(__file__).parent.parent / "corpus" / "kernels"
TARGET, REPEATS = 10, 3


def seconds(*arguments: str) -> float:
    """The least processor time of several runs, which other work on the machine disturbs less than the clock."""
    times = []
    for _ in range(REPEATS):
        before = os.times()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        after = os.times()
        times.append(after.children_user + after.children_system - before.children_user - before.children_system)
    return min(times)


def main() -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle BLAS threads spin, and would count as work
    numpy = seconds("-c", "import numpy")
    ratios = []
    for source in sorted(KERNELS.glob("*.asc")):
        ours = seconds("-m", "ascinterp", "run", str(source))
        ratios.append(ours / numpy)
        print(f"{source.name:14} {ours:.2f} s, import numpy {numpy:.2f} s: {ours / numpy:.1f} times (target {TARGET})")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
