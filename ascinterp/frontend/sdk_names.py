"""Names and header files that the vendor toolkit and the C library define, whether we model them or not."""

from functools import cache
from pathlib import Path, PurePosixPath

# On a chip without SIMT, its code meets one of these first, and they do not say what is missing.
SIMT_NAMES = frozenset({"Simt", "dim3", "cce", "threadIdx", "blockDim", "blockIdx", "gridDim"})


@cache
def sdk_names() -> frozenset[str]:
    return _words("sdk_names.txt")


@cache
def high_level_names() -> frozenset[str]:
    return _words("high_level_names.txt")


def is_toolkit_header(name: str) -> bool:
    """Apart from the names, since nearly every source includes a header that we lack."""
    path = PurePosixPath(name)
    folder = f"{path.parts[0]}/" if len(path.parts) > 1 else ""
    return path.name in _headers() and (not folder or folder in _headers())


@cache
def _headers() -> frozenset[str]:
    return _words("sdk_headers.txt")


def _words(file: str) -> frozenset[str]:
    lines = Path(__file__).with_name(file).read_text(encoding="ascii").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
