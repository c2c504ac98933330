"""What profiling adds to a run of GELU on 4M elements. Both are whole commands, with a warm cache."""

import tempfile
from pathlib import Path

from speed_startup import KERNELS, seconds

TARGET = 3


def main() -> int:
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        pictures = ["--html", str(Path(folder, "page.html")), "--trace", str(Path(folder, "trace.json"))]
        for tile in (8192, 512):
            launch = [
                str(KERNELS / "gelu.asc"),
                "--size",
                f"n={4 << 20}",
                "--blocks",
                "8",
                "--arg",
                f"tiling.tile={tile}",
            ]
            run = seconds("-m", "ascinterp", "run", *launch)
            for name, flags in (("profile", []), ("with --html and --trace", pictures)):
                ratios.append(seconds("-m", "ascinterp", "profile", *launch, *flags) / run)
                print(f"tiles of {tile:4}, {name:23}: {ratios[-1]:.2f} times run's {run:.2f} s (target {TARGET})")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
