"""A 1024^3 half matmul with a GELU epilogue, every check on, against NumPy's float32 matmul and GELU."""

import time
import timeit
from pathlib import Path

import numpy as np

import ascinterp

SIZE, TILE_M, TARGET = 1024, 128, 30


def main() -> int:
    rng = np.random.default_rng(0)
    a, bt = (rng.normal(0, 0.2, (SIZE, SIZE)).astype(np.float16) for _ in range(2))
    wide_a, wide_bt, c = a.astype(np.float32), bt.astype(np.float32), np.zeros((SIZE, SIZE), np.float32)
    program = ascinterp.load(Path(__file__).with_suffix(".asc"))

    def reference() -> np.ndarray:
        x = wide_a @ wide_bt.T
        return np.asarray(x / (1 + np.exp(-1.595769 * (x + 0.044715 * x * x * x))))

    def launch() -> None:
        program.launch("matmul_gelu", a, bt, c, SIZE, blocks=SIZE // TILE_M)

    start = time.perf_counter()
    launch()
    first = time.perf_counter() - start
    np.testing.assert_allclose(c, reference(), rtol=1e-4, atol=1e-4)
    ours, numpy = (min(timeit.repeat(work, number=1, repeat=5)) for work in (launch, reference))
    print(f"first launch, with parsing: {first:.2f} s")
    print(f"launch {ours * 1e3:.0f} ms, NumPy {numpy * 1e3:.1f} ms: {ours / numpy:.1f} times (target {TARGET})")
    return int(ours / numpy > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
