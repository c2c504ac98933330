"""Reads the NOLINT comments with which a user accepts a finding."""

import re
from fnmatch import fnmatchcase

from ascinterp.files import Files
from ascinterp.findings.finding import Finding
from ascinterp.lexer import comments

_NOLINT = re.compile(rb"\bNOLINT(NEXTLINE)?\b(?:\(([^)]*)\))?")


def has_nolint(finding: Finding, files: Files) -> bool:
    for number, is_above in ((finding.line, False), (finding.line - 1, True)):
        comment = b"".join(token.text for token in comments(files.line(finding.file, number)))
        for found in _NOLINT.finditer(comment):
            rules = (found[2] or b"*").decode(errors="replace").split(",")
            if bool(found[1]) == is_above and any(fnmatchcase(finding.rule, rule.strip()) for rule in rules):
                return True
    return False
