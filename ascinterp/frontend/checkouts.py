"""The user's checkouts of the vendor's libraries, which `--sdk` names. We ship none of their code."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from ascinterp.errors import UsageError
from ascinterp.findings import Finding, Related

DEVKIT, OPBASE, OPS_TENSOR = "asc-devkit", "opbase", "ops-tensor"
TILING_STRUCTS = "kernel_tiling/kernel_tiling.h"  # the toolkit's build makes it, so no checkout has it
_BLAZE = "include/blaze"

# A checkout may have any name, so it is known by folders that no other has together.
_MARKS = {
    DEVKIT: ("include/basic_api", "impl"),
    OPBASE: ("include/op_common", "src/op_common"),
    OPS_TENSOR: (_BLAZE,),
}
_LIBRARY_FOLDERS = ("include", "pkg_inc", "impl")
# What a build puts on the include path of both kernel and host code. devkit.py has the folders of asc-devkit.
_INCLUDE_DIRS = {
    OPBASE: ("include", "include/op_common", "include/op_common/op_host", "pkg_inc", "pkg_inc/op_common"),
    OPS_TENSOR: ("include", "include/blaze", "include/tensor_api", "include/tensor_api/include"),
}
# How an include of each library's headers begins.
_HEADERS = {
    OPBASE: re.compile(r"(?:.*/)?(?:atvoss|op_common)/|op_kernel/load_store_utils\.h"),
    OPS_TENSOR: re.compile(r"blaze/"),
}
_MATMUL = re.compile(r"(?:include|impl)/.*/(?:matmul|kfc)/")
# Lint needs the numbers that pass through a shape, and Blaze's kernels call the user's epilogue.
_SELF_CONTAINED = re.compile(
    r"(?:include|impl)/tensor_api/(?!.*(?:tuple_impl|layout_method)\.h)|include/blaze/(?:block|tile)/"
)


class Checkout(NamedTuple):
    library: str  # DEVKIT, OPBASE or OPS_TENSOR
    root: str  # absolute
    own_file: str = ""  # in its library, yet the user's: the source that is being checked

    @property
    def include_dirs(self) -> list[str]:
        return [os.path.join(self.root, folder) for folder in _INCLUDE_DIRS.get(self.library, ())]


def library_of(header: str) -> str:
    """The checkout that an include of this name is from, if any."""
    return next((library for library, pattern in _HEADERS.items() if pattern.match(header)), "")


def checkout_advice(library: str) -> str:
    return f"pass your checkout of {library} with --sdk DIR"


def is_library_file(file: str, sdk: Iterable[Checkout]) -> bool:
    """A checkout's examples and tests are programs like any other."""
    folders, own_files = _library_places(tuple(sdk))
    return bool(folders) and (path := os.path.abspath(file)).startswith(folders) and path not in own_files


@cache
def _library_places(sdk: tuple[Checkout, ...]) -> tuple[tuple[str, ...], set[str]]:
    folders = (os.path.join(checkout.root, folder, "") for checkout in sdk for folder in _LIBRARY_FOLDERS)
    return tuple(folders), {checkout.own_file for checkout in sdk}


def for_source(path: str, sdk: Iterable[Checkout]) -> tuple[Checkout, ...]:
    """An epilogue that is written inside Blaze is the user's code when they name it."""
    return tuple(
        checkout._replace(own_file=os.path.abspath(path)) if is_library_file(path, [checkout]) else checkout
        for checkout in sdk
    )


def is_blaze_file(file: str, sdk: Iterable[Checkout]) -> bool:
    folders = (os.path.join(checkout.root, _BLAZE, "") for checkout in sdk if checkout.library == OPS_TENSOR)
    return os.path.abspath(file).startswith(tuple(folders))


def is_matmul_file(file: str, sdk: Iterable[Checkout]) -> bool:
    """Of a file that is known to be a library's."""
    inner = [os.path.relpath(file, checkout.root) for checkout in sdk if checkout.library == DEVKIT]
    return any(_MATMUL.match(path.replace(os.sep, "/")) for path in inner)


def is_self_contained_file(file: str, sdk: Iterable[Checkout]) -> bool:
    """Of the Tensor API or of Blaze's cube side, whose calls leave the user's flags and queues as they were."""
    return any(_SELF_CONTAINED.match(os.path.relpath(file, checkout.root).replace(os.sep, "/")) for checkout in sdk)


def at_users_call(finding: Finding, sdk: Iterable[Checkout]) -> Finding:
    """A finding inside a library moves to the call that led there, and keeps the library's line as a related one."""
    if not is_library_file(finding.file, sdk):
        return finding
    calls = [call for call in finding.stack if not is_library_file(call.file, sdk)]
    if not calls:
        return finding
    # Blaze's own call says more than the line of the Tensor API below it.
    inner = takewhile(lambda call: is_library_file(call.file, sdk), (finding.location, *finding.stack))
    inside = next((call for call in inner if is_blaze_file(call.file, sdk)), finding.location)
    places = (Related(inside, finding.label or "here, in the library"), *finding.related)
    related = tuple(_by_plain_path(each) if is_library_file(each.location.file, sdk) else each for each in places)
    if finding.exemption in ("only-the-manual", "unaligned-gather-base"):
        finding = replace(finding, exemption="manual-against-a-library")
    return replace(finding, location=calls[0], label="", related=related)


def _by_plain_path(place: Related) -> Related:
    """A library reaches its own files through many `..`."""
    return place._replace(location=place.location._replace(file=os.path.normpath(place.location.file)))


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
