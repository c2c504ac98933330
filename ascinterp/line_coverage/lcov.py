"""Coverage as an LCOV tracefile."""

import os
from collections import Counter
from collections.abc import Iterator

from ascinterp.line_coverage.counts import FileCounts, LineCoverage
from ascinterp.outputs import AnyPath, writing

STARTS = (b"TN:", b"SF:")  # what a tracefile may start with


def write(coverage: LineCoverage, path: AnyPath) -> str:
    """Returns what to tell the user."""
    lines = (line for file, counts in sorted(coverage.files.items()) for line in _record(file, counts))
    with writing(path) as output:
        output.write(b"TN:\n" + b"".join(os.fsencode(" ".join(line.splitlines())) + b"\n" for line in lines))
    return f"wrote the coverage to {os.fspath(path)}: {coverage.summary()}"


def _record(path: str, counts: FileCounts) -> Iterator[str]:
    uses = Counter(counts.names.values())  # a name stands for one function of its file, so overloads get their lines
    names = {line: name if uses[name] == 1 else f"{name}:{line}" for line, name in sorted(counts.names.items())}
    lines = counts.lines()
    yield f"SF:{path}"
    yield from (f"FN:{line},{name}" for line, name in names.items())
    yield from (f"FNDA:{counts.entries[line]},{name}" for line, name in names.items())
    yield f"FNF:{len(names)}"
    yield f"FNH:{len(+counts.entries)}"
    yield from (f"DA:{line},{passes}" for line, passes in lines.items())
    yield f"LF:{len(lines)}"
    yield f"LH:{sum(map(bool, lines.values()))}"
    yield "end_of_record"
