"""Findings as SARIF 2.1, for code-scanning services and editors."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ascinterp.files import Files
from ascinterp.findings.catalogue import catalogue
from ascinterp.findings.finding import Finding, Location
from ascinterp.findings.text import character_column, short_path
from ascinterp.version import VERSION

# In a message, a bare bracket would start a link, and a bare brace a placeholder.
_ESCAPES = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render(findings: Sequence[Finding], files: Files) -> str:
    rules = sorted({finding.rule for finding in findings})
    run = {
        "tool": {"driver": {"name": "ascinterp", "version": VERSION, "rules": [_rule(name) for name in rules]}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rules.index(finding.rule), files) for finding in findings],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2)


def _rule(name: str) -> dict[str, Any]:
    if not (entry := catalogue().get(name)):
        return {"id": name}
    return {
        "id": name,
        "shortDescription": {"text": entry.summary},
        "fullDescription": {"text": " ".join(entry.text.split())},
        "help": {"text": entry.page(), "markdown": entry.page()},
        "defaultConfiguration": {"level": entry.severity},
    }


def _result(finding: Finding, rule_index: int, files: Files) -> dict[str, Any]:
    parts = (finding.message, finding.context, finding.detail, finding.help and f"help: {finding.help}")
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message("\n".join(filter(None, parts))),
        "locations": [_place(finding.location, files)],
        "relatedLocations": [
            {"id": number, **_place(related.location, files), "message": _message(related.message)}
            for number, related in enumerate(finding.related)
        ],
    }


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_ESCAPES)}


def _place(location: Location, files: Files) -> dict[str, Any]:
    path = Path(short_path(location.file))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    place: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if location.line:
        place["region"] = {"startLine": location.line, "startColumn": character_column(location, files)}
    return {"physicalLocation": place}
