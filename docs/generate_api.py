"""Writes docs/api.md from our own headers. Run it after changing one: `python docs/generate_api.py`."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ascinterp.files import Files
from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import Cursor, api
from ascinterp.frontend.parsing import _KEEP_GOING, HEADERS, Parse, _run, _Target, _target_flags
from ascinterp.spec.chips import CHIPS

PAGE = Path(__file__).with_name("api.md")
_HIDDEN_ACCESS = (2, 3)  # protected and private
_HELPER_SCOPES = ("Internal", "Detail", "detail")

# By the header or folder under fake_headers/ascendc/; the first match counts.
SECTIONS = {
    "Tensors": ("tensor.h", "basic/operators.h", "basic/tensor_list.h", "basic/layout.h"),
    "Queues and buffers": ("basic/queue.h",),
    "Copies": ("basic/copy",),
    "Synchronisation": ("basic/sync.h",),
    "Atomics and the data cache": ("basic/atomics.h",),
    "System variables and special registers": ("basic/system.h",),
    "Printing and assertions": ("basic/debug.h",),
    "Scalar utilities": ("basic/", "types.h"),
    "Register API (dav-3510)": ("reg",),
    "SIMT (dav-3510); [its page](simt-api.md) has the C spellings": ("simt",),
    "Cube API": ("cube",),
    "Vector API on LocalTensor": ("",),
}

# Families that our headers do not declare, each with some of its names.
UNDECLARED = {
    "Much of the high-level API, and the Tensor API, unless [`--sdk`](libraries.md) is given": (
        "DeepNorm",
        "LogSoftMax",
        "TransData",
        "Hccl",
    ),
    "Parts of the C API": ("asc_update_addr_reg_b16", "asc_mmad_sparse", "asc_copy_l12l0c", "asc_ndim_copy_gm2ub"),
    "Cube resource groups": ("CubeResGroupHandle", "KfcWorkspace"),
    "Most compiler intrinsics": ("copy_gm_to_cbuf", "vbitsort"),
}

# What the list of the C API leaves off a name.
C_AFFIXES = re.compile(r"^asc_|_(?:sync|postupdate|sat|v\d|b\d+|r(?:na?|[duzoh]))(?=_|$)")
C_CONVERSION = re.compile(r"(?:u?int\d|half|float|bfloat16|hif8|e\dm\d)\w*2\w+")
C_INTRODUCTION = """\
## C API

These come with `c_api/asc_simd.h`. They are listed without `asc_`, and without the endings `_sync`, `_postupdate`,
`_b8` to `_b32`, `_v2` to `_v4`, `_sat` and those for rounding. [The model](model.md#the-c-api) has the exceptions.
"""

INTRODUCTION = """\
# The modelled API

This page lists the SDK functions that ascinterp runs. Reaching any other stops a run as `unsupported`, with its name
and line. So does a form of a listed function that is not modelled. `python docs/generate_api.py` writes this page from
`fake_headers/`.

Names are in `AscendC`, except for the compiler's built-ins such as `set_flag`. A superscript marks a name that only
one architecture has: ³ for dav-3510 and ² for dav-2201. [The model](model.md) says how each family behaves.
"""


class Declaration(NamedTuple):
    scope: str  # namespaces and class, without AscendC
    name: str
    header: str
    operation: str  # from ASC_OP
    is_modelled: bool
    is_public: bool
    parameters: frozenset[str]  # with the template parameters of it and its class

    @property
    def full_name(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name


@cache
def parsed_headers(arch: str) -> Parse:
    flags = ["-x", "c++", *_target_flags(_Target(arch, "vector", False)), f"-I{HEADERS}"]
    flags += [word for header in ("prelude.h", "c_api/asc_simd.h") for word in ("-include", HEADERS + header)]
    return _run(HEADERS + "lib/matmul_intf.h", flags, Files(), {}, _KEEP_GOING)


@cache
def declarations(arch: str) -> list[Declaration]:
    """Every function that our headers declare for a chip."""
    flags = ["-x", "c++", *_target_flags(_Target(arch, "vector", True)), f"-I{HEADERS}"]
    for_checkout = _run(HEADERS + "under_libraries/messages.h", [*flags, "-include", "prelude.h"], Files(), {}, 0)
    found = _walk(for_checkout.root, (), frozenset())
    under_libraries = (each for each in found if each.header.startswith("under_libraries/"))
    return [*_walk(parsed_headers(arch).root, (), frozenset()), *under_libraries]


def _walk(parent: Cursor, scope: tuple[str, ...], inherited: frozenset[str]) -> Iterator[Declaration]:
    for cursor in parent.children:
        if cursor.kind == kinds.NAMESPACE:
            yield from _walk(cursor, scope if cursor.name == "AscendC" else (*scope, cursor.name), inherited)
        elif cursor.kind in kinds.CLASSES:
            yield from _walk(cursor, (*scope, cursor.name), inherited | _parameters(cursor) | {"self"})
        elif cursor.kind in kinds.FUNCTIONS and "adapter" not in cursor.marks:
            header = cursor.position.expanded()[0].removeprefix(HEADERS)
            operation = cursor.mark("op:").partition(" ")[0]
            is_modelled = bool(operation or cursor.definition or "= default" in cursor.signature())
            name = cursor.name.partition("<")[0]
            is_special = name.lstrip("~") in scope[-1:] or name.startswith(("operator", "__asc")) or not name
            is_public = not is_special and api.getCXXAccessSpecifier(cursor) not in _HIDDEN_ACCESS
            parameters = inherited | _parameters(cursor)
            yield Declaration("::".join(scope), name, header, operation, is_modelled, is_public, parameters)


def _parameters(cursor: Cursor) -> frozenset[str]:
    return frozenset(c.name for c in cursor.children if c.kind in (kinds.PARAMETER, *kinds.TEMPLATE_PARAMETERS))


def _is_listed(declaration: Declaration) -> bool:
    is_helper = any(part.endswith(_HELPER_SCOPES) for part in declaration.scope.split("::"))
    return declaration.header.startswith("ascendc/") and declaration.is_public and not is_helper


def _section(header: str) -> str:
    return next(title for title, starts in SECTIONS.items() if header.removeprefix("ascendc/").startswith(starts))


def _paragraph(lead: str, names: list[str]) -> str:
    return textwrap.fill(lead + ", ".join(names), 120, break_on_hyphens=False) + "\n"


def _c_api() -> list[str]:
    chips: dict[str, set[int]] = defaultdict(set)
    for arch, chip in CHIPS.items():
        for declaration in declarations(arch):
            if declaration.header.startswith("c_api/") and declaration.name.startswith("asc_"):
                chips[C_AFFIXES.sub("", declaration.name)].add(chip.npu_arch)
    calls = [_marked(name, chips[name]) for name in sorted(chips) if not C_CONVERSION.fullmatch(name)]
    conversions = sum(bool(C_CONVERSION.fullmatch(name)) for name in chips)
    return [C_INTRODUCTION, _paragraph("", [*calls, f"and {conversions} conversions such as `half2float`"])]


def _marked(name: str, chips: set[int]) -> str:
    return f"`{name}`" + ("" if len(chips) == len(CHIPS) else "³" if 3510 in chips else "²")


def render() -> str:
    chips: dict[str, set[int]] = defaultdict(set)
    modelled: dict[str, dict[str, set[str]]] = {title: defaultdict(set) for title in SECTIONS}
    declared_only: set[str] = set()
    for arch, chip in CHIPS.items():
        for declaration in filter(_is_listed, declarations(arch)):
            if declaration.is_modelled:
                chips[declaration.full_name].add(chip.npu_arch)
                modelled[_section(declaration.header)][declaration.scope].add(declaration.name)
            else:
                declared_only.add(declaration.full_name)

    def marked(scope: str, name: str) -> str:
        present = chips[f"{scope}::{name}" if scope else name]
        return f"`{name}`" if scope in ("Reg", "Simt") else _marked(name, present)

    parts = [INTRODUCTION]
    for title, scopes in modelled.items():
        parts.append(f"## {title}\n")
        for scope, names in sorted(scopes.items()):
            parts.append(_paragraph(f"**{scope}**: " if scope else "", [marked(scope, name) for name in sorted(names)]))
    parts += _c_api()
    parts.append("## Not modelled\n")
    rows = (f"| {family} | {', '.join(f'`{name}`' for name in names)} |" for family, names in UNDECLARED.items())
    parts.append("\n".join(("| Family | For example |", "|---|---|", *rows, "")))
    parts.append(_paragraph("Single functions: ", [f"`{name}`" for name in sorted(declared_only - set(chips))]))
    parts.append(_paragraph("Some overloads of: ", [f"`{name}`" for name in sorted(declared_only & set(chips))]))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
