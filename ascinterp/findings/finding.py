"""A finding: one fault, its place in the source, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

# Findings that end a run without a verdict on the kernel.
NO_VERDICT = frozenset({"unsupported", "limit", "no-launch"})


class Location(NamedTuple):
    """A place in a source file. Lines and byte columns count from 1."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Related(NamedTuple):
    """A second place that explains a finding, such as the other access of a race."""

    location: Location
    message: str
    context: str = ""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    location: Location
    label: str = ""  # shown under the source line
    context: str = ""  # which core, and the calls that led here
    related: tuple[Related, ...] = ()
    help: str = ""
    detail: str = ""  # preformatted lines, such as a map of UB
    exemption: str = ""  # the entry of exemptions.toml that makes it less than an error
    buffers: tuple[str, ...] = ()  # the user's names for those involved
    stack: tuple[Location, ...] = ()  # the calls that led here, innermost first
    # The exact edit that the help names, for an editor to offer:
    missing_code: str = ""  # statements to add near here, a line each
    meant_name: str = ""  # to stand in place of the name here

    @property
    def file(self) -> str:
        return self.location.file

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def column(self) -> int:
        return self.location.column

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}[{self.rule}]: {self.message}"


def exit_status(findings: Iterable[Finding], strict: bool = False) -> int:
    """The status of a run: 1 if the kernel is at fault, else 3 if there is no verdict, else 0."""
    failing = ("error", "warning") if strict else ("error",)
    return min(
        (3 if f.rule in NO_VERDICT else 1 for f in findings if f.rule in NO_VERDICT or f.severity in failing), default=0
    )
