"""The exceptions that reach users of the Python API."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ascinterp.findings import Finding


class UsageError(Exception):
    """The call is at fault: a flag, a case file, an argument or a missing file."""


class HostRefusal(UsageError):
    """An operator does not take these shapes, types or attributes. The message has its own words, if it logged any."""


class KernelError(Exception):
    """The kernel is at fault, or ascinterp cannot give a verdict on it."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__("\n".join(map(str, findings)))
        self.findings = list(findings)
