"""Peak memory of `ascinterp run` with a formula golden, on 40M elements."""

import os
import sys
from pathlib import Path

KERNELS = Path(__file__).parents[1] / "corpus" / "kernels"
ELEMENTS, SPARE, MB = 40_000_000, 300, 1_000_000
# With the bytes that all its arrays have for one element.
RUNS = [("gelu.asc", ["--arg", "tiling.tile=8192"], 6), ("fma.asc", [], 16)]


def peak(source: str, flags: list[str]) -> int:
    command = [sys.executable, "-m", "ascinterp", "run", str(KERNELS / source), "--size", f"n={ELEMENTS}", *flags]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    assert status == 0, f"{source} did not pass"
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) // MB


def main() -> int:
    missed = False
    for source, flags, size in RUNS:
        arrays, used = size * ELEMENTS // MB, peak(source, flags)
        print(f"{source:9} {arrays:4} MB of arrays, {used:5} MB at most (target {2 * arrays + SPARE})")
        missed |= used > 2 * arrays + SPARE
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
