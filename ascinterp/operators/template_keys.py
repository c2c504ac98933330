"""The template arguments that `ASCENDC_TPL_ARGS_DECL` declares, and the combinations that `ASCENDC_TPL_SEL` selects."""

import itertools
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from ascinterp.errors import UsageError
from ascinterp.frontend import kinds
from ascinterp.frontend.parsing import Parse
from ascinterp.operators.element_types import CODE_BY_NAME, CODE_BY_NUMBER, TYPES
from ascinterp.operators.reading import Words, calls, number_of, words_of
from ascinterp.suggest import suggest

_MOST_IN_A_RANGE = 256
_MOST_CONSIDERED = 2000
_KINDS = ("UINT", "BOOL", "DTYPE", "DATATYPE", "FORMAT", "KERNEL_TYPE")
_KERNEL_TYPES = {"AIV_ONLY": 0, "AIC_ONLY": 1, "MIX_AIV_1_0": 4, "MIX_AIC_1_0": 5, "MIX_AIC_1_1": 6, "MIX_AIC_1_2": 7}


class TemplateKey(NamedTuple):
    kind: str  # one of _KINDS
    bits: int
    values: list[str]  # as C++ text


class TemplateKeys:
    def __init__(self, parse: Parse, tensor_type: Callable[[bool, int], str]) -> None:
        """`tensor_type` gives the code of the element type of an output or input, by position."""
        self._tensor_type = tensor_type
        self.declared: dict[str, TemplateKey] = {}
        self._selected: list[dict[str, TemplateKey]] = []
        for name, text in _texts(parse):
            words = words_of(text.partition('"')[2].encode(errors="replace"))
            if name.startswith("__asc_declared_"):
                self.declared = self.declared or self._keys(words, "DECL")
            else:
                self._selected += [self._keys(call.inside, "SEL") for call in calls(words, "ASCENDC_TPL_ARGS_SEL")]

    def choices(self, most: int, ignored: Container[int] = ()) -> tuple[list[str], int]:
        """Argument lists that between them use as many values as `most` allows, and how many there are in all.

        One list stands for all that differ from it only at the `ignored` positions.
        """
        rows: dict[tuple[str, ...], None] = {}
        for selection in self._selected or [self.declared]:
            values = [selection.get(name, key).values for name, key in self.declared.items()]
            rows.update(dict.fromkeys(itertools.islice(itertools.product(*values), _MOST_CONSIDERED - len(rows))))
        alike: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for row in rows:
            alike.setdefault(tuple(value for at, value in enumerate(row) if at not in ignored), []).append(row)
        left = [group[len(group) // 2] for group in alike.values()]  # the ends are special cases, such as no data
        seen, chosen = set[tuple[int, str]](), list[str]()
        while left and len(chosen) < most:
            best = max(left, key=lambda row: len(set(enumerate(row)) - seen))
            left.remove(best)
            seen.update(enumerate(best))
            chosen.append(", ".join(best))
        return (chosen, len(rows)) if self.declared else ([], 0)

    def decode(self, tiling_key: int) -> str:
        """The arguments that a tiling key stands for: a field of bits for each, the first lowest."""
        arguments, rest = [], tiling_key
        for name, key in self.declared.items():
            rest, field = divmod(rest, 1 << key.bits)
            if key.kind == "UINT" and field >= len(key.values):
                raise UsageError(
                    f"tiling key {tiling_key} chooses value {field} of `{name}`, which has {len(key.values)}"
                )
            arguments.append(key.values[field] if key.kind == "UINT" else self._value(key.kind, str(field)))
        if rest:
            raise UsageError(f"tiling key {tiling_key} has more bits than the kernel's template keys declare")
        return ", ".join(arguments)

    def values_besides(self, tiling_keys: Iterable[int]) -> dict[str, list[str]]:
        """The numbers and truth values that some combination selects, and none of these tiling keys stands for."""
        rows, missing = list(tiling_keys), {}
        for name, key in self.declared.items():
            fields = {row % (1 << key.bits) for row in rows}
            rows = [row >> key.bits for row in rows]
            if key.kind in ("UINT", "BOOL"):
                known = key.values if key.kind == "UINT" else ["0", "1"]
                used = {_plain(value) for field, value in enumerate(known) if field in fields}
                selected = (value for each in self._selected or [{}] for value in each.get(name, key).values)
                missing[name] = [value for value in dict.fromkeys(map(_plain, selected)) if value not in used]
        return {name: values for name, values in missing.items() if values}

    def encode(self, arguments: Mapping[str, object]) -> int:
        """The tiling key for these arguments, as GET_TPL_TILING_KEY gives it."""
        for name in arguments.keys() - self.declared.keys():
            raise UsageError(f"there is no template key `{name}`{suggest(str(name), self.declared)}")
        tiling_key = 0
        for name, key in reversed(self.declared.items()):
            if name not in arguments:
                raise UsageError(f"the template key `{name}` is not given; it may be {', '.join(key.values)}")
            tiling_key = tiling_key << key.bits | self._field(name, key, _plain(arguments[name]))
        return tiling_key

    def _field(self, name: str, key: TemplateKey, value: str) -> int:
        value = TYPES[CODE_BY_NAME[value]].spelling if value in CODE_BY_NAME else value
        fields = key.values if key.kind == "UINT" else [self._value(key.kind, str(n)) for n in range(1 << key.bits)]
        allowed = [*map(_plain, key.values)]
        is_named = key.kind in ("DTYPE", "FORMAT") and not all(map(str.isdecimal, allowed))
        if value not in map(_plain, fields) or not (value in allowed or is_named):
            raise UsageError(f"the template key `{name}` may be {', '.join(key.values)}, not {value:.40}")
        return [*map(_plain, fields)].index(value)

    def _keys(self, words: Words, role: str) -> dict[str, TemplateKey]:
        keys = {}
        macros = {f"ASCENDC_TPL_{shared}{kind}_{role}": kind for kind in _KINDS for shared in ("", "SHARED_")}
        for call in calls(words, *(macros.keys() & words)):
            kind, (name, *values) = macros[call.name], call.texts or [""]
            bits = 1 if kind == "BOOL" else 8
            if kind == "UINT" and role == "DECL" and values:  # the width is a number, or as in ASCENDC_TPL_8_BW
                widths = (number_of(part) for part in values.pop(0).strip("()").split("_"))
                bits = min(next((width for width in widths if width is not None), 8), 64)
            values = _listed(values) if kind == "UINT" else [self._value(kind, value) for value in values]
            keys[name] = TemplateKey(kind, bits, list(dict.fromkeys(filter(None, values))))
        return keys

    def _value(self, kind: str, text: str) -> str:
        if kind == "KERNEL_TYPE":
            return str(_KERNEL_TYPES.get(text.removeprefix("ASCENDC_TPL_"), text))
        for follows in calls(words_of(text.encode()), "ASCENDC_TPL_INPUT", "ASCENDC_TPL_OUTPUT") if "(" in text else ():
            if kind == "FORMAT":
                return "FORMAT_ND"
            text = "C_DT_" + self._tensor_type(follows.name.endswith("OUTPUT"), number_of("".join(follows.inside)) or 0)
        if kind != "DATATYPE":
            return text
        code = CODE_BY_NUMBER.get(int(text), "") if text.isdecimal() else text.removeprefix("C_DT_")
        return TYPES[code].spelling if code in TYPES else ""


def _plain(value: object) -> str:
    """One spelling for `1`, `(1U)`, `true` and True."""
    text = str(value).strip("() ")
    number = number_of(text)
    return str(number) if number is not None else {"true": "1", "false": "0"}.get(text.lower(), text)


def _listed(words: list[str]) -> list[str]:
    """A list; or a count of ranges, their ends, and then any single values."""
    form, *values = words or [""]
    numbers = [int(value) for value in itertools.takewhile(str.isdecimal, values)]
    if form.endswith("LIST") or not numbers or len(numbers) <= 2 * numbers[0]:
        return values if form.endswith("LIST") else values[1:]
    ends = numbers[1 : 1 + 2 * numbers[0]]
    spans = (range(low, high + 1)[:_MOST_IN_A_RANGE] for low, high in zip(ends[::2], ends[1::2], strict=True))
    return [*(str(number) for span in spans for number in span), *values[1 + len(ends) :]]


def _texts(parse: Parse) -> Iterator[tuple[str, str]]:
    scopes = [parse.root]
    for scope in scopes:
        for cursor in scope.children:
            if cursor.kind == kinds.NAMESPACE:
                scopes.append(cursor)
            elif cursor.kind == kinds.VARIABLE and cursor.name.startswith(("__asc_declared_", "__asc_selected_")):
                yield from ((cursor.name, node.name) for node in cursor.walk() if node.kind == kinds.STRING)
