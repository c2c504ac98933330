"""What a launch passes to a kernel."""

from collections.abc import Sequence
from typing import NamedTuple

from ascinterp.machine.dtypes import Array


class OmittedField(NamedTuple):
    """Bytes of a struct that the caller did not give. To use them is a fault."""

    name: str
    start: int
    end: int
    bits: int = 0  # for a bit-field, which has an entry for each of its bytes: its mask in this one


class PartialStruct(NamedTuple):
    """A struct by value."""

    data: bytes
    omitted: Sequence[OmittedField]


class Allocation(NamedTuple):
    """A GM allocation. Its size is the bound on every access."""

    name: str
    data: Array  # one-dimensional uint8, written in place
    unwritten: bool = False  # it starts with nothing in it; Memory.tags then tells what is still unwritten
    base: int | None = None  # its address, where the caller has chosen one
    omitted: Sequence[OmittedField] = ()
    padding: int = 0  # the last bytes of `data`, which an allocator added and nothing wrote


class ArrayView(NamedTuple):
    """An array that shares its memory with others, or is read-only."""

    name: str
    whole: Allocation
    start: int
    end: int
    is_read_only: bool


class TensorList(NamedTuple):
    """A dynamic input or output. The kernel receives a descriptor that holds these shapes and addresses."""

    name: str
    tensors: Sequence[Allocation | ArrayView]
    shapes: Sequence[tuple[int, ...]]


# Bytes are the parameter as it lies in memory: a struct by value, or anything that a host program sent.
Argument = Allocation | ArrayView | TensorList | PartialStruct | int | float | bytes | None
