"""The user's checkouts of the vendor's libraries, which `--sdk` names. We ship none of their code."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from ascinterp.errors import UsageError

DEVKIT, OPBASE, OPS_TENSOR = "asc-devkit", "opbase", "ops-tensor"

# A checkout may have any name, so it is known by folders that no other has together.
_MARKS = {
    DEVKIT: ("include/basic_api", "impl"),
    OPBASE: ("include/op_common", "src/op_common"),
    OPS_TENSOR: ("include/blaze",),
}
# What the toolkit puts on the include path of both kernel and host code.
_INCLUDE_DIRS = {
    OPBASE: ("include", "include/op_common", "include/op_common/op_host", "pkg_inc", "pkg_inc/op_common"),
}


class Checkout(NamedTuple):
    library: str  # DEVKIT, OPBASE or OPS_TENSOR
    root: str  # absolute

    @property
    def include_dirs(self) -> list[str]:
        return [os.path.join(self.root, folder) for folder in _INCLUDE_DIRS.get(self.library, ())]


def checkouts(folders: Iterable[str | os.PathLike[str]]) -> tuple[Checkout, ...]:
    """Of two checkouts of one library the first counts, so that a flag overrides the configuration."""
    found: dict[str, Checkout] = {}
    for folder in folders:
        checkout = _recognise(os.fspath(folder))
        found.setdefault(checkout.library, checkout)
    return tuple(found.values())


def _recognise(folder: str) -> Checkout:
    root = os.path.abspath(os.path.expanduser(folder))
    if not os.path.isdir(root):
        raise UsageError(f"sdk: there is no folder {folder}")
    for library, marks in _MARKS.items():
        if all(os.path.isdir(os.path.join(root, mark)) for mark in marks):
            return Checkout(library, root)
    raise UsageError(
        f"sdk: {folder} is not the top folder of a checkout of {DEVKIT}, {OPBASE} or {OPS_TENSOR}; "
        "add other headers with -I"
    )
