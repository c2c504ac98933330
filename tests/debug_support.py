"""A kernel to debug, its flags, and its lines by their text."""

from pathlib import Path

import numpy as np

KERNEL = Path(__file__).parent / "debug" / "tiles.asc"
X = np.arange(384, dtype=np.float32) / 2


def flags(folder, shift=0, extra="", golden="y = 2 * x + 1"):
    np.save(folder / "x.npy", X)
    arrays = ["--arg", f"x={folder / 'x.npy'}", "--arg", "y=float32[384] out", "--arg", "n=384"]
    return [*arrays, "--blocks", "2", "--golden", golden, f"-DSHIFT={shift}", f"-DEXTRA={extra}"]


def line_of(text):
    (line,) = [number for number, each in enumerate(KERNEL.read_text().splitlines(), 1) if text in each]
    return line
