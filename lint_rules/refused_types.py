"""An operator may declare an element type that its tiling function then refuses. Lint does not run that function."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace

from ascinterp.findings import Finding
from ascinterp.findings.ledger import Ledger
from ascinterp.findings.tables import exemptions
from ascinterp.lexer import regex
from ascinterp.lint_rules.operators import Variant
from ascinterp.operators import OperatorSource
from ascinterp.operators.element_types import TYPES
from ascinterp.operators.entry import HOST_FOLDER
from ascinterp.operators.reading import files_below, text_of, words_of
from ascinterp.operators.socs import chip_of_path

EXEMPTION = "type-not-tiled"
_CODE = regex(r"\bDT_(\w+)")
_LIST = regex(r"\{((?:[\w:]+,)++[\w:]*)\}")
_WORD = regex(r"[\w:]+")


def with_types_doubted(
    findings: list[Finding], source: OperatorSource, variant: Variant, check: Callable[[Variant], list[Finding]]
) -> list[Finding]:
    """A fault is certain if it is there without the types and instances that the host seems to refuse."""
    faults = [each for each in findings if each.severity == "error" and each.rule in exemptions()[EXEMPTION].rules]
    refused = set(_refused(source)) if faults else set()
    spellings = {TYPES[code].spelling for _, code in refused if code in TYPES}
    kept = [kernel for kernel in variant.kernels if spellings.isdisjoint(_WORD.findall(kernel))]
    # A kernel that takes its type as a template argument is the same whatever the macros say.
    macros = [(name, code) for name, code in refused if name in source.entry.type_macros]
    has_refused_macro = any(variant.defines.get(f"ORIG_DTYPE_{name}") == f"DT_{code}" for name, code in macros)
    if not has_refused_macro and kept == variant.kernels:
        return findings
    others = check(variant._replace(kernels=kept)) if kept and not has_refused_macro else []
    certain = {(each.rule, each.location) for each in others}
    doubted = [each for each in faults if (each.rule, each.location) not in certain]
    advice = "this needs a type that the tiling code does not list; if the host refuses it, do not declare it"
    marked = (replace(each, exemption=EXEMPTION, help=advice) if each in doubted else each for each in findings)
    return Ledger(marked).findings


def _refused(source: OperatorSource) -> Iterator[tuple[str, str]]:
    """Each tensor with each type that the tiling code never names, though it has a list of the tensor's other types."""
    entry = source.entry
    host = os.path.join(entry.folder, HOST_FOLDER)
    paths = [os.path.relpath(file, host) for file in files_below(host)]
    tiling = [path for path in paths if "tiling" in path and chip_of_path(path) in ("", entry.arch)]
    words = [word for path in tiling for word in words_of(text_of(os.path.join(host, path), source.files))]
    named = set(_CODE.findall(" ".join(words)))
    lists = [set(_CODE.findall(inside)) for inside in _LIST.findall("".join(words))]
    for tensor in entry.tensors:
        if any(len(codes) > 1 and codes <= set(tensor.types) for codes in lists):
            yield from ((tensor.name.upper(), code) for code in tensor.types if code not in named)
