"""Makes an array from its spec: `TYPE[SHAPE] FILL`, or a file."""

import math
import re
import zlib
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ascinterp.cases import files
from ascinterp.cases.files import COMPLEX_PARTS, DATA_SUFFIXES, Data, as_pairs
from ascinterp.errors import UsageError
from ascinterp.golden.arithmetic import WIDEST_INTEGER
from ascinterp.golden.elements import MOST_ELEMENTS, TYPE_NAMES, as_real, cast, encode, is_integer, tidy
from ascinterp.golden.formula import Formula
from ascinterp.golden.slabs import SLAB
from ascinterp.golden.syntax import FormulaError, quote
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.ops.numerics.formats import integer_range
from ascinterp.suggest import suggest

MOST_AXES = 8
POISON = 0xFF  # what unwritten outputs hold: NaN in the usual float types
FILLS = ("normal", "uniform(a, b)", "arange", "a constant", "a file", "out", "scratch")


def make_array(name: str, text: str, folder: Path, names: Mapping[str, Any], seed: int) -> Data:
    """`names` gives what the shape and the fill may use."""
    text = text.strip()
    *before, last = text.rsplit(maxsplit=1) or [""]
    if last == "scratch" and before and ("[" not in text or _split(before[0][text.index("[") :])[1]):
        return _make_array(name, before[0], folder, names, seed)._replace(role="filled scratch")
    return _make_array(name, text, folder, names, seed)


def _make_array(name: str, text: str, folder: Path, names: Mapping[str, Any], seed: int) -> Data:
    head = re.match(r"(\w+)\s*(?=\[)", text)
    if not head:
        if text.endswith(".npy"):
            return files.read_npy(folder / text)
        if text.endswith(".bin"):
            raw = files.read_bytes(folder / text)
            return Data(raw, DTYPES["uint8"], raw.shape)
        raise UsageError(f"{quote(text)} is not an array: write one like `float32[n] normal`, or name a .npy file")
    word = element_type(head[1], names)
    is_complex, dtype = word in COMPLEX_PARTS, COMPLEX_PARTS.get(word) or TYPE_NAMES[word]
    lengths, fill = _split(text[head.end() :])
    shape = _shape(lengths, names)
    if not fill:
        raise UsageError(f"say what {quote(text)} holds: {', '.join(FILLS)}")
    whole = (*shape, 2) if is_complex else shape
    if fill in ("out", "scratch"):
        return Data(np.full(_bytes(whole, dtype), POISON, np.uint8), dtype, whole, fill, is_complex)
    if fill.endswith(DATA_SUFFIXES):
        return _from_file(folder / fill, dtype, whole)._replace(is_complex=is_complex)
    if files.names_function(fill):
        values = numbers(files.call(fill, folder, names), fill, is_complex)
    else:
        fills = _Fills(shape, dtype, [seed, zlib.crc32(name.encode(errors="replace"))])
        functions = {"normal": fills.normal, "uniform": fills.uniform}
        formula = Formula(ChainMap(fills, names), functions=functions)  # type: ignore[arg-type]
        values = formula.evaluate(fill)
        if is_complex:
            parts = values, formula.evaluate(fill) if fills.has_drawn else tidy(0)
            values = np.stack([fit(as_real(part), shape, quote(fill)) for part in parts], axis=-1)
    return Data(_stored(fit(values, whole, quote(fill)), dtype, values.ndim == 0), dtype, whole, "in", is_complex)


def element_type(text: str, names: Mapping[str, Any]) -> str:
    """The usual name of a type that is spelled out, or held by a size."""
    word = str(names[text]) if text not in TYPE_NAMES and text in names else text
    if word not in TYPE_NAMES and word not in COMPLEX_PARTS:
        raise UsageError(f"there is no element type `{text}`{suggest(text, TYPE_NAMES)}")
    return word if word in COMPLEX_PARTS else TYPE_NAMES[word].name


def numbers(value: Any, what: str, is_complex: bool = False) -> Array:
    """What a user's function returned, as float64 or exact integers."""
    if hasattr(value, "detach"):  # a torch tensor, which NumPy cannot take if it is bfloat16
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    try:
        array = as_pairs(np.asarray(value)) if is_complex else np.asarray(value)
        is_real = all(map(_is_exact, array.flat)) if array.dtype == object else array.dtype.kind not in "cUSmM"
        if is_real:
            return tidy(array)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"{what} gave {type(value).__name__}, not real numbers in range")


def _is_exact(value: Any) -> bool:
    return isinstance(value, int) and value.bit_length() <= WIDEST_INTEGER


def fit(values: Array, shape: tuple[int, ...], what: str) -> Array:
    """Reshape or broadcast. The same axes in another order are refused: that is a missing transpose."""
    have, want = [n for n in values.shape if n != 1], [n for n in shape if n != 1]
    if values.size == math.prod(shape) and (have == want or len(have) != len(want)):
        return values.reshape(shape)
    try:
        return np.broadcast_to(values, shape)
    except ValueError:
        raise UsageError(f"{what} has shape {list(values.shape)}, but the array has {list(shape)}") from None


def _split(text: str) -> tuple[list[str], str]:
    """The lengths in `[a, b]` or `[a][b]`, and what follows."""
    lengths, depth, start = [], 0, 1
    for place, letter in enumerate(text):
        depth += (letter in "([") - (letter in ")]")
        if (letter, depth) in ((",", 1), ("]", 0)):
            lengths.append(text[start:place])
            start = place + 1 + (letter == "]")
        if not depth and text[place + 1 : place + 2] != "[":
            if letter == "]":
                return lengths, text[place + 1 :].strip()
            break
    raise UsageError(f"the shape {quote(text)} lacks its `]`")


def _shape(lengths: list[str], names: Mapping[str, Any]) -> tuple[int, ...]:
    if lengths == [""]:  # a scalar
        return ()
    if len(lengths) > MOST_AXES:
        raise UsageError(f"an array may have {MOST_AXES} axes")
    shape = []
    for text in lengths:
        if not text.strip():
            raise UsageError("a length is missing from the shape")
        value = Formula(names).evaluate(text)
        length = value.item() if value.size == 1 else math.nan
        if not 0 <= length < math.inf or length != int(length):
            hint = "; division is real, so use ceil(a / b) or floor(a / b)" * ("/" in text)
            raise UsageError(f"the length {quote(text)} is {length}, not a whole number from 0{hint}")
        shape.append(int(length))
    if math.prod(max(length, 1) for length in shape) > MOST_ELEMENTS:
        raise UsageError(f"the shape {shape} has more than {MOST_ELEMENTS:,} elements")
    return tuple(shape)


def _bytes(shape: tuple[int, ...], dtype: DType) -> int:
    return (math.prod(shape) * dtype.bits + 7) // 8


def _from_file(path: Path, dtype: DType, shape: tuple[int, ...]) -> Data:
    if path.suffix == ".npy":
        data = files.read_npy(path)
        if data.size != math.prod(shape):
            raise UsageError(f"{path} has shape {list(data.shape)}, but the array has {list(shape)}")
        check_not_bits(str(path), data.dtype, dtype)
        values = fit(data.values(), shape, str(path))
        return Data(data.raw if data.dtype == dtype else _stored(values, dtype, exact=True), dtype, shape)
    raw = files.read_bytes(path)
    if raw.size != _bytes(shape, dtype):
        raise UsageError(f"{path} has {raw.size:,} bytes, but {dtype.name}{list(shape)} has {_bytes(shape, dtype):,}")
    return Data(raw, dtype, shape)


def check_not_bits(file: str, held: DType, wanted: DType) -> None:
    """NumPy lacks most narrow floats, so people store their bits as integers."""
    if wanted.kind == "float" and held.kind in ("int", "uint") and held.size == wanted.size <= 2:
        raise UsageError(
            f"{file} holds {held.name}, which may be {wanted.name}'s bits or plain numbers: "
            "save bits as a .bin file with tofile(), or numbers as float32"
        )


def _stored(values: Array, dtype: DType, exact: bool) -> Array:
    """Made-up data is rounded to fit an integer type. What the user spelled out must fit as it is."""
    if dtype.kind != "float" and exact and (lost := cast(values, dtype) != values).any():
        raise UsageError(f"{dtype.name} cannot hold {values[lost].flat[0]}")
    raw, is_rounded = np.empty(_bytes(values.shape, dtype), np.uint8), dtype.kind != "float" and not is_integer(values)
    flat = values.reshape(-1)
    for start in range(0, values.size, SLAB):  # a conversion makes several arrays as large as its own
        part = flat[start : start + SLAB]
        codes = encode(np.rint(part) if is_rounded else part, dtype)
        raw[start * dtype.bits // 8 :][: codes.size] = codes
    return raw


class _Fills(Mapping[str, Any]):
    """The words of a fill. Each array has its own random stream, so changing one leaves the others as they were."""

    def __init__(self, shape: tuple[int, ...], dtype: DType, seed: list[int]) -> None:
        self.shape, self.dtype, self.seed = shape, dtype, seed
        self.words: dict[str, Callable[[], Any]] = {
            "normal": self.normal,
            "uniform": self.uniform,
            "arange": lambda: np.arange(math.prod(shape)).reshape(shape),
            "permutation": lambda: self.random.permuted(np.broadcast_to(np.arange(shape[-1]), shape), axis=-1),
            "zeros": lambda: 0,
            "ones": lambda: 1,
            **dict.fromkeys(("out", "scratch"), self._alone),
        }

    @cached_property
    def random(self) -> Any:
        return np.random.default_rng(self.seed)

    @property
    def has_drawn(self) -> bool:
        return "random" in vars(self)

    def normal(self, mean: Array = tidy(0), deviation: Array = tidy(1)) -> Array:  # noqa: B008 - never changed
        return tidy(self.random.normal(as_real(mean), as_real(deviation), self.shape))

    def uniform(self, *bounds: Array) -> Array:
        """From the first bound up to, but without, the second."""
        if len(bounds) not in (0, 2):
            raise TypeError
        if bounds and not (bounds[0] < bounds[1]).all():
            raise FormulaError("the first bound must be below the second")
        if self.dtype.kind == "float":
            return tidy(self.random.uniform(*map(as_real, bounds), size=self.shape))
        least, most = (0, 1) if self.dtype.kind == "bool" else integer_range(self.dtype)
        low, high = (math.ceil(bound.item()) for bound in bounds) if bounds else (least, most + 1)
        if low < least or high > most + 1:
            raise FormulaError(f"{self.dtype.name} holds {least} to {most}")
        return tidy(self.random.integers(low, high, self.shape, np.int64 if least else np.uint64))

    def _alone(self) -> None:
        raise FormulaError("`out` stands alone, and `scratch` alone or after the fill")

    def __getitem__(self, word: str) -> Any:
        return self.words[word]()

    def __contains__(self, word: object) -> bool:
        return word in self.words

    def __iter__(self) -> Any:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)
