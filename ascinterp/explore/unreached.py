"""The tiling keys and the lines that no launch reached."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ascinterp.findings.text import short_path
from ascinterp.frontend import Source
from ascinterp.line_coverage import LineCoverage
from ascinterp.operators import OperatorSource

_MOST_SHOWN = 8


class Unreached(NamedTuple):
    keys: Mapping[int, str]  # each with the reason
    template_values: Mapping[str, Sequence[str]]  # by template key
    lines: Mapping[str, Sequence[int]]  # by file

    def as_record(self) -> dict[str, Any]:
        keys = [{"key": key, "reason": reason} for key, reason in self.keys.items()]
        return {"keys": keys, "template_values": self.template_values, "lines": self.lines}

    def remarks(self) -> list[str]:
        said = []
        for reason in dict.fromkeys(self.keys.values()):
            keys = [str(key) for key, why in self.keys.items() if why == reason]
            said.append(f"not reached: tiling key{'s' * (len(keys) > 1)} {_listed(keys)}, {reason}")
        said += [f"not reached: {name} = {_listed(values)}" for name, values in self.template_values.items()]
        files = sorted(self.lines.items(), key=lambda item: -len(item[1]))
        said += [f"not reached: {short_path(file)}: {_listed(_ranges(lines))}" for file, lines in files[:_MOST_SHOWN]]
        return said + [f"not reached: lines of {len(files) - _MOST_SHOWN} more files"] * (len(files) > _MOST_SHOWN)


def unreached(
    source: Source,
    launched: Collection[int],
    offered: Collection[int],
    too_large: Mapping[int | None, int],
    coverage: LineCoverage,
) -> Unreached:
    """`offered` are the keys of all candidates."""
    tested = source.entry.key_numbers if isinstance(source, OperatorSource) else {}
    keys = {}
    for key in sorted({*tested, *offered, *(key for key in too_large if key is not None)} - {*launched}):
        if key in offered:
            keys[key] = "for want of --launches"
        elif key in too_large:
            keys[key] = "seen only above --max-elements"
        else:
            keys[key] = "which no tiling chose"
    templates = source.keys if isinstance(source, OperatorSource) else None
    return Unreached(keys, templates.values_besides(launched) if templates else {}, coverage.unreached())


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:_MOST_SHOWN]) + f" and {len(items) - _MOST_SHOWN} more" * (len(items) > _MOST_SHOWN)


def _ranges(lines: Sequence[int]) -> list[str]:
    spans: list[list[int]] = []
    for line in lines:
        if spans and line == spans[-1][1] + 1:
            spans[-1][1] = line
        else:
            spans.append([line, line])
    return [str(first) if first == last else f"{first}-{last}" for first, last in spans]
