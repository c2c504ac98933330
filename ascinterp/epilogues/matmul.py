"""The product that the driver computes: its operands, their defaults and limits, and `acc` as NumPy works it out."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascinterp import ir
from ascinterp.cases import files
from ascinterp.cases.case import Case, Spec
from ascinterp.cases.files import Data
from ascinterp.cases.tile_shapes import FRACTAL
from ascinterp.epilogues.contract import Contract
from ascinterp.errors import UsageError
from ascinterp.golden.elements import TYPE_NAMES
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.spec.chips import BLOCK_BYTES, CHIPS, DEFAULT_ARCH

OPERANDS, SCALES, GROUP_LIST = ("matmulA", "matmulB"), ("mxScaleA", "mxScaleB"), "groupList"
SCALE_BLOCK = 32  # elements along K that share an MX scale
MOST = {"baseM": 512, "baseN": 4080, "k": 32768}  # what L0A, one Fixpipe and a copy's stride hold

_FP8 = {"float8_e4m3fn": "fp8_e4m3fn_t", "float8_e5m2": "fp8_e5m2_t"}
_FP4 = {"float4_e2m1": "fp4x2_e2m1_t", "float4_e1m2": "fp4x2_e1m2_t"}
_OTHERS = {"float16": "half", "bfloat16": "bfloat16_t", "float32": "float", "int8": "int8_t", "hifloat8": "hifloat8_t"}
C_NAMES = _FP8 | _FP4 | _OTHERS

# Few enough bits that float32 sums them exactly, so that all of an error is the epilogue's. `acc` is about normal.
_FILLS = ("rint(16 * normal) / 16", "rint(16 * normal) / 128")
_MX_FILL, _MX_SCALE_FILL = "clamp(rint(2 * normal) / 2, -1.5, 1.5)", "exp2(floor(uniform(-3, 0)))"
# The row where group `G` starts: a short group, an empty one, then equal shares.
_GROUP_START = (
    "(G <= 0 ? 0 : G >= groups ? m : FIRST + floor((m - FIRST) * fmax(G - 2, 0) / fmax(groups - 2, 1)))"
).replace("FIRST", "fmin(5, floor(m / 4))")


@dataclass(frozen=True)
class Matmul:
    types: tuple[DType, DType]
    is_scaled: bool
    is_grouped: bool

    @staticmethod
    def of(contract: Contract, case: Case) -> "Matmul":
        is_grouped = case.driver == "grouped" or not contract.takes_offset
        if is_grouped and not contract.context:
            help = "take a TileContext in place of gmOffset: a tile's first row is prefixM + mOffset"
            raise contract.breach("takes a GM offset, which does not fit the grouped kernel", help, "operator()")
        if is_grouped and case.driver == "plain":
            help = 'take an int64_t gmOffset, or set driver = "grouped"'
            raise contract.breach("takes a TileContext, which only the grouped kernel has", help, "operator()")
        if contract.accumulator not in (None, ir.FLOAT32, ir.INT32):
            help = "L0C holds int32_t for int8 operands, and float for all others"
            raise contract.breach(f"expects an accumulator of {contract.accumulator}", help)
        is_scaled = case.driver == "mx"
        usual = "float8_e4m3fn" if is_scaled else "int8" if contract.accumulator is ir.INT32 else "float16"
        a, b = (_element_type(name, case.args.get(name)) for name in OPERANDS)
        matmul = Matmul((a or b or DTYPES[usual], b or a or DTYPES[usual]), is_scaled, is_grouped)
        matmul._check_types(contract)
        return matmul

    @property
    def accumulator(self) -> ir.Scalar:
        return ir.INT32 if self.types[0].name == "int8" else ir.FLOAT32

    @property
    def arrays(self) -> tuple[str, ...]:
        return (*OPERANDS, *SCALES * self.is_scaled, *[GROUP_LIST] * self.is_grouped)

    def _check_types(self, contract: Contract) -> None:
        names = {dtype.name for dtype in self.types}
        families = [_FP8, _FP4] if self.is_scaled else [_FP8, *({name: ""} for name in _OTHERS)]
        if not any(names <= family.keys() for family in families):
            kinds = "both fp8 or both fp4" if self.is_scaled else f"both fp8, or both one of {', '.join(_OTHERS)}"
            raise UsageError(f"this driver cannot multiply {self.types[0].name} by {self.types[1].name}: use {kinds}")
        if contract.accumulator not in (None, self.accumulator):
            raise UsageError(
                f"`{contract.declared.name}` expects an accumulator of {contract.accumulator}, "
                f"but a product of {self.types[0].name} gives {self.accumulator}"
            )

    def specs(self, given: Mapping[str, Spec]) -> dict[str, Spec]:
        """For the driver's own arrays. An operand that is given as a bare type gets the usual shape and values."""
        rows = ("m", "groups, n" if self.is_grouped else "n")
        usual: dict[str, Any] = {}
        for operand, scale, dtype, outer, fill in zip(OPERANDS, SCALES, self.types, rows, _FILLS, strict=True):
            fill = _MX_FILL if self.is_scaled else "uniform" if dtype.kind != "float" else fill
            usual[operand] = f"{dtype.name}[{outer}, k] {fill}"
            usual[scale] = f"float8_e8m0[{outer}, ceil(k / {SCALE_BLOCK})] {_MX_SCALE_FILL}"
        start, end = (_GROUP_START.replace("G", group) for group in ("arange", "(arange + 1)"))
        usual[GROUP_LIST] = f"int64[groups] {end} - {start}"
        specs = {name: Spec(usual[name], Path()) for name in self.arrays}
        for name in sorted(specs.keys() & given.keys()):
            value, folder = given[name]
            if name == GROUP_LIST and isinstance(value, list):
                specs[name] = Spec(np.array(value, np.int64), folder)
            elif str(value).strip() not in TYPE_NAMES:
                specs[name] = given[name]
        return specs

    def check_sizes(self, sizes: Mapping[str, Any]) -> None:
        for name in ("m", "n", "k", "baseM", "baseN", *["groups"] * self.is_grouped):
            if not isinstance(sizes[name], int) or sizes[name] < 1:
                raise UsageError(f"`{name}` must be a whole number from 1, not {sizes[name]}")
        rows, columns = (-(-sizes[name] // FRACTAL) * FRACTAL for name in ("baseM", "baseN"))
        room = CHIPS[DEFAULT_ARCH].memories["L0C"]
        if rows * columns * self.accumulator.size > room:
            raise UsageError(f"a tile of {sizes['baseM']} by {sizes['baseN']} does not fit the {room:,} bytes of L0C")
        for name, most in MOST.items():
            if sizes[name] > most:
                raise UsageError(f"the driver takes a `{name}` of at most {most:,}")
        if self.is_scaled and sizes["k"] % (2 * SCALE_BLOCK):
            raise UsageError(f"with MX scales, `k` must be a multiple of {2 * SCALE_BLOCK}")

    def check_arrays(self, arrays: Mapping[str, Data], sizes: Mapping[str, Any]) -> None:
        m, k = sizes["m"], sizes["k"]
        outer = (sizes["groups"], sizes["n"]) if self.is_grouped else (sizes["n"],)
        scale = DTYPES["float8_e8m0"]
        wanted = {
            **dict(zip(OPERANDS, zip(self.types, ((m, k), (*outer, k)), strict=True), strict=True)),
            **dict(zip(SCALES, ((scale, (m, k // SCALE_BLOCK)), (scale, (*outer, k // SCALE_BLOCK))), strict=True)),
            GROUP_LIST: (DTYPES["int64"], outer[:1]),
        }
        for name in self.arrays:
            dtype, shape = wanted[name]
            if name not in arrays or arrays[name][1:4] != (dtype, shape, "in"):
                order = ": K runs along the rows of both operands" * (name == OPERANDS[1])
                raise UsageError(f"`{name}` must be an input of {dtype.name}{list(shape)}{order}")
        if self.is_grouped and ((rows := arrays[GROUP_LIST].values()).min() < 0 or sum(rows.tolist()) != m):
            raise UsageError(f"`{GROUP_LIST}` holds the rows of each group, which must add up to m = {m}")

    def group_rows(self, arrays: Mapping[str, Data]) -> list[int]:
        return list(arrays[GROUP_LIST].values().tolist()) if self.is_grouped else [arrays[OPERANDS[0]].shape[0]]

    def product(self, arrays: Mapping[str, Data]) -> Array:
        a, b = (arrays[name].values().astype(np.float64) for name in OPERANDS)
        if self.is_scaled:
            a, b = (x * arrays[name].values().repeat(SCALE_BLOCK, -1) for x, name in zip((a, b), SCALES, strict=True))
        parts = np.split(a, np.cumsum(self.group_rows(arrays))[:-1])
        acc = np.concatenate([x @ y.T for x, y in zip(parts, b.reshape(-1, *b.shape[-2:]), strict=True)])
        return acc.astype(np.int64) if self.accumulator is ir.INT32 else acc

    def accumulator_bytes(self, rows: int, columns: int) -> int:
        """What one AIV receives of a tile."""
        return -(-rows // 2) * -(-columns * self.accumulator.size // BLOCK_BYTES) * BLOCK_BYTES


def _element_type(name: str, spec: Spec | None) -> DType | None:
    """The driver is compiled for it, so it must be known before any array is made."""
    if spec is None:
        return None
    text = str(spec.value).strip()
    if dtype := TYPE_NAMES.get(text.partition("[")[0].strip()):
        return dtype
    if text.endswith(".npy") and "[" not in text:
        return files.read_npy(spec.folder / text).dtype
    raise UsageError(
        f'`{name}` takes an element type such as "bfloat16", an array that starts with one, or a .npy file'
    )
