"""Findings and edits as the protocol has them. Our columns count bytes; the client chooses what its own count."""

import os
import re

from lsprotocol import types
from pygls.workspace import PositionCodec

from ascinterp.editor.fixes import Edit
from ascinterp.files import Files
from ascinterp.findings import Finding, Location, Related

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_UNDERLINED = re.compile(rb"(?:\w+(?:::|\.|->))*\w+|[ -~]|")  # a name with all that qualifies it, or else one sign


class Positions:
    def __init__(self, files: Files, codec: PositionCodec) -> None:
        self._files, self._codec = files, codec

    def range_of(self, location: Location) -> types.Range:
        line, start = self._files.line(location.file, location.line), max(location.column - 1, 0)
        found = _UNDERLINED.match(line, start)
        ends = (start, found.end() if found else start)
        return types.Range(*(self._after(max(location.line - 1, 0), line[:end]) for end in ends))

    def text_edit(self, edit: Edit, source: bytes) -> types.TextEdit:
        ends = []
        for offset in (edit.start, edit.end):
            lines = (source[:offset] + b".").splitlines()
            ends.append(self._after(len(lines) - 1, lines[-1][:-1]))
        return types.TextEdit(types.Range(*ends), edit.text.decode())

    def _after(self, line: int, before: bytes) -> types.Position:
        return types.Position(line, self._codec.client_num_units(before.decode("utf-8", "replace")))


def places_of(finding: Finding) -> list[Related]:
    """Besides its own."""
    callers = (Related(call, "called from here") for call in finding.stack if call != finding.location)
    return [*finding.related, *callers]


def diagnostic(finding: Finding, positions: Positions, uris: dict[str, str]) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(
            types.Location(uris[os.path.abspath(place.location.file)], positions.range_of(place.location)),
            place.message,
        )
        for place in places_of(finding)
    ]
    parts = (finding.message, finding.detail, finding.help and f"help: {finding.help}")
    return types.Diagnostic(
        positions.range_of(finding.location),
        "\n".join(filter(None, parts)),
        _SEVERITIES[finding.severity],
        code=finding.rule,
        source="ascinterp",
        related_information=related or None,
    )
