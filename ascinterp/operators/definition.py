"""What an operator declares in `op_host/*_def.cpp`: its chips, and its tensors with their element types."""

import itertools
import re
from typing import NamedTuple

from ascinterp.operators.reading import calls

# The toolkit's code for each element type: its name in C++, and in a case file.
TYPES = {
    "FLOAT": ("float", "float32"),
    "FLOAT16": ("half", "float16"),
    "BF16": ("bfloat16_t", "bfloat16"),
    "DOUBLE": ("double", "float64"),
    "BOOL": ("bool", "bool"),
    **{f"{kind.upper()}{n}": (f"{kind}{n}_t", f"{kind}{n}") for kind in ("int", "uint") for n in (8, 16, 32, 64)},
    "INT4": ("AscendC::int4b_t", "int4"),
    "COMPLEX32": ("complex32", "complex32"),
    "COMPLEX64": ("complex64", "complex64"),
    "HIFLOAT8": ("hifloat8_t", "hifloat8"),
    "FLOAT8_E5M2": ("fp8_e5m2_t", "float8_e5m2"),
    "FLOAT8_E4M3FN": ("fp8_e4m3fn_t", "float8_e4m3fn"),
    "FLOAT8_E8M0": ("fp8_e8m0_t", "float8_e8m0"),
    "FLOAT4_E2M1": ("fp4x2_e2m1_t", "float4_e2m1"),
    "FLOAT4_E1M2": ("fp4x2_e1m2_t", "float4_e1m2"),
}
_MOST_VARIABLES = 16
_CHIPS = {"dav-3510": re.compile(r"ascend(?:950|910_95)"), "dav-2201": re.compile(r"ascend(?:910b|910_93)")}
_TENSOR = re.compile(r'(?:(\w+)\s*(?:\.|->)\s*)?\b(Input|Output)\s*\(\s*"(\w+)"\s*\)([^;]*)')
_CONFIG = re.compile(r'AddConfig\s*\(\s*"(\w+)"\s*(?:,\s*(\w+))?')


class DeclaredTensor(NamedTuple):
    name: str
    is_output: bool
    is_list: bool
    types: tuple[str, ...]  # keys of TYPES, one for each combination that the operator supports
    formats: tuple[str, ...]
    is_optional: bool = False
    is_cleared: bool = False  # an output that is filled before the launch, by InitValue


class OperatorDefinition:
    def __init__(self, code: str) -> None:
        self._code = code
        self.name = next(iter(re.findall(r"\bOP_ADD\s*\(\s*(\w+)", code)), "")

    def _configs(self, arch: str) -> list[str]:
        return [variable for chip, variable in _CONFIG.findall(self._code) if _CHIPS[arch].match(chip)]

    def supports(self, arch: str) -> bool:
        return bool(self._configs(arch))

    def entry_name(self, arch: str) -> str:
        """The stem of the kernel file for this chip, if it is named."""
        for statement in self._code.split(";"):
            named = re.search(r'"opFile\.value"\s*,\s*"(\w+)"', statement)
            if named and re.findall(r"\w+", statement)[0] in self._configs(arch):
                return named[1]
        return ""

    def tensors(self, arch: str) -> list[DeclaredTensor]:
        """In the order of the kernel's parameters. A chip's own configuration overrides the general one."""
        found: dict[tuple[bool, str], DeclaredTensor] = {}
        owners = ("", "this", *self._configs(arch)[:1])
        for owner, role, name, rest in sorted(_TENSOR.findall(self._code), key=lambda row: row[0] not in owners[:2]):
            if owner in owners:
                types, formats = self._listed(rest, "DataType", "DT"), self._listed(rest, "Format", "FORMAT")
                if follows := re.search(r'Follow\s*\(\s*"(\w+)"', rest):
                    types = types or next((t.types for t in found.values() if t.name == follows[1]), ())
                is_output = role == "Output"
                kind = "".join(inside for _, inside in calls(rest, "ParamType"))
                found[is_output, name] = DeclaredTensor(
                    name, is_output, "DYNAMIC" in kind, types, formats, "OPTIONAL" in kind, "InitValue" in rest
                )
        return sorted(found.values(), key=lambda tensor: tensor.is_output)

    def _listed(self, chain: str, method: str, prefix: str) -> tuple[str, ...]:
        """The list may be a variable, or be made from one by a helper."""
        for _, argument in calls(chain, f"{method}(?:List)?"):
            texts = [argument]
            for text in itertools.islice(texts, _MOST_VARIABLES):
                if codes := re.findall(rf"\b{prefix}_(\w+)", text):
                    return tuple(codes)
                for word in re.findall(r"[A-Za-z_]\w*", text):
                    if value := re.search(rf"[\w>&]\s+{word}\s*(?:\[\w*\]\s*)?[=({{]([^;]*)", self._code):
                        texts.append(value[1])
        return ()


def combinations(tensors: list[DeclaredTensor]) -> list[dict[str, str]]:
    """Each supported choice of element types, by tensor name. A short list repeats its last entry."""
    count = max((len(tensor.types) for tensor in tensors), default=0)
    rows = [{t.name: t.types[min(index, len(t.types) - 1)] for t in tensors if t.types} for index in range(count)]
    return [row for row in rows if all(code in TYPES for code in row.values())]
