"""The kernels of speed.asc, each with the plain NumPy formula that it is timed against and checked with."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import ml_dtypes
import numpy as np

import ascinterp

ELEMENTS, BLOCKS, TILE, COLUMNS = 1 << 22, 8, 8192, 1024


def gelu(x: np.ndarray) -> np.ndarray:
    return x / (1 + np.exp(-1.595769 * (x + 0.044715 * x * x * x)))


def gelu_bfloat16(x: np.ndarray) -> np.ndarray:
    return gelu(x.astype(np.float32)).astype(ml_dtypes.bfloat16)


def softmax(x: np.ndarray) -> np.ndarray:
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def mul_add(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    return x * y + z


def decay(x: np.ndarray) -> np.ndarray:
    y = x.reshape(-1, TILE // 64, 64).copy()
    for register in range(1, y.shape[1]):
        y[:, register] += 0.5 * y[:, register - 1]
    return y.reshape(x.shape)


def branch(x: np.ndarray) -> np.ndarray:
    tiles = x.reshape(-1, TILE)
    return np.where(tiles[:, :1] > 0, tiles * tiles, tiles + tiles).reshape(x.shape)


class Case(NamedTuple):
    name: str
    operation: str  # a struct of speed.asc
    formula: Callable[..., np.ndarray]
    first: int | None = None  # the target for a first launch, in times NumPy
    again: int | None = None  # and for a later one
    flags: bool = False
    tile: int = TILE
    columns: int = COLUMNS
    element: str = "float"


CASES = [
    Case("GELU, TQue", "GeluTile", gelu, 3, 2),
    Case("GELU, flags", "GeluTile", gelu, 3, 2, flags=True),
    Case("softmax, TQue", "SoftmaxTile", softmax, 6, 4),
    Case("softmax, flags", "SoftmaxTile", softmax, 6, 4, flags=True),
    Case("x*y+z, TQue", "MulAddTile<false>", mul_add, 14, 10),
    Case("x*y+z, flags", "MulAddTile<false>", mul_add, 14, 10, flags=True),
    Case("x*y+z rounded once (MulAddDst)", "MulAddTile<true>", mul_add, again=12),
    Case("GELU, tiles of 1024", "GeluTile", gelu, 5, 5, tile=1024),
    Case("softmax, tiles of 1024", "SoftmaxTile", softmax, 12, 12, tile=1024),
    Case("x*y+z, tiles of 1024", "MulAddTile<false>", mul_add, 30, 30, tile=1024),
    Case("MulAddDst, tiles of 1024", "MulAddTile<true>", mul_add, again=40, tile=1024),
    Case("softmax, ragged rows of 1001", "SoftmaxTile", softmax, columns=1001),
    Case("GELU, bfloat16", "GeluTile", gelu_bfloat16, element="bfloat16_t"),
    Case("GELU, LocalTensor calls", "TensorGeluTile", gelu),
    Case("GELU, LocalTensor calls on 1024", "TensorGeluTile", gelu, tile=1024),
    Case("fallback: a recurrence", "DecayTile", decay),
    Case("fallback: a branch on data", "BranchTile", branch),
]


class Workload:
    """A case at one size."""

    def __init__(self, case: Case, elements: int = ELEMENTS) -> None:
        self.case = case
        rng, shape = np.random.default_rng(0), (elements // COLUMNS, case.columns)
        dtype = np.float32 if case.element == "float" else ml_dtypes.bfloat16
        count = case.formula.__code__.co_argcount
        self.inputs = [rng.standard_normal(shape, np.float32).astype(dtype, copy=False) for _ in range(count)]
        self.output = np.zeros(shape, dtype)
        defines = {"TILE_OP": case.operation, "ELEMENT": case.element, "FLAGS": int(case.flags)}
        self._program = ascinterp.load(Path(__file__).with_name("speed.asc"), defines=defines)

    def numpy(self) -> np.ndarray:
        return self.case.formula(*self.inputs)

    def launch(self, reference: bool = False) -> None:
        assert not self._findings(self.inputs, reference), self.case.name

    def launch_unplanned(self) -> None:
        """As the first launch would be if parsing were free. A launch that fails leaves no plans to the next."""
        assert self._findings([array[:0] for array in self.inputs])
        self.launch()

    def _findings(self, inputs: list[np.ndarray], reference: bool = False) -> list[ascinterp.Finding]:
        if self.case.columns == COLUMNS:
            kernel, sizes = "unary" if len(inputs) == 1 else "ternary", [self.output.size, self.case.tile]
        else:
            kernel, sizes = "ragged", [*self.output.shape, self.case.tile // COLUMNS]
        arguments = *inputs, self.output, *sizes
        return self._program.launch(kernel, *arguments, blocks=BLOCKS, check=False, reference=reference).findings

    def check(self, output: np.ndarray) -> None:
        tolerance = 1e-5 if self.case.element == "float" else 8e-3
        ours, theirs = (array.astype(np.float32, copy=False).reshape(-1) for array in (output, self.numpy()))
        assert np.allclose(ours, theirs, rtol=tolerance, atol=1e-6), self.case.name
