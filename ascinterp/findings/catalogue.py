"""Every rule's description and examples. `explain`, SARIF and the manual all show this text.

`ascinterp explain --manual > docs/rules.md` writes the manual's page.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ascinterp.findings.finding import Severity
from ascinterp.findings.tables import exemptions, rule_tables


class Entry(NamedTuple):
    name: str
    by: list[str]  # the commands that report it
    severity: Severity
    summary: str
    text: str
    traits: Sequence[str] = ()

    def example(self, kind: str) -> str:
        """The source of the "bad" or the "good" kernel, or nothing."""
        from importlib.resources import files  # slow to import, and lint reads no example

        file = files("ascinterp.rule_examples") / self.name / f"{kind}.asc"
        return file.read_text(encoding="utf-8") if file.is_file() else ""

    def page(self) -> str:
        """As Markdown, which reads well in a terminal too."""
        finders = " and ".join(f"`{command}`" for command in self.by)
        parts = [f"## {self.name}", self.summary, f"Severity: {self.severity}. Found by {finders}.", self.text.strip()]
        if bad := self.example("bad"):
            parts += ["Bad:", f"```cpp\n{bad}```", "Good, as a change to it:", f"```diff\n{self._fix()}```"]
        return "\n\n".join(parts) + "\n"

    def _fix(self) -> str:
        from difflib import unified_diff

        bad, good = (list(_code(self.example(kind), self.name)) for kind in ("bad", "good"))
        lines = list(unified_diff(bad, good, n=1))[3:]
        return "".join(" ...\n" if line.startswith("@@") else line for line in lines)


def _code(source: str, rule: str) -> Iterator[str]:
    """An example's lines, without its opening comment or the mark on the guilty line."""
    for line in source.splitlines():
        if not line.startswith("//"):
            yield (line.rpartition("//")[0] if line.endswith(f": {rule}") else line).rstrip() + "\n"


@cache
def catalogue() -> dict[str, Entry]:
    return {name: Entry(name, **table) for name, table in rule_tables().items()}


def manual(entries: Collection[Entry]) -> str:
    rows = [f"| [`{e.name}`](#{e.name}) | {', '.join(e.by)} | {e.severity} | {e.summary} |" for e in entries]
    opening = [
        "<!-- Made by `ascinterp explain --manual` from findings/rules.toml and corpus/rules/. -->",
        "# Rules",
        "",
        "`ascinterp explain RULE` prints the same text. The tests lint or run every example.",
        "",
        "| Rule | Found by | Severity | Fault |",
        "|---|---|---|---|",
    ]
    return "\n".join([*opening, *rows, "", *(entry.page() for entry in entries), *_exemption_table(), ""])


def _exemption_table() -> Iterator[str]:
    yield "## Exemptions\n"
    yield "These are the only cases in which a fault of the rules above is less than an error."
    yield "`--strict` fails on the warnings among them.\n"
    yield "| Exemption | Rules | Becomes | When | Why | In the SDK |"
    yield "|---|---|---|---|---|---|"
    for name, each in exemptions().items():
        rules = ", ".join(f"`{rule}`" for rule in each.rules)
        yield f"| `{name}` | {rules} | {each.severity} | {each.when} | {each.why} | {each.source} |"
