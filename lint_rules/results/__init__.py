"""Keeps lint's reports between runs, each under a digest of all that it depends on."""

import json
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from ascinterp.cache import find_cached, keep_cached
from ascinterp.errors import UsageError
from ascinterp.files import Files
from ascinterp.frontend import Source
from ascinterp.lint_rules.report import Report
from ascinterp.lint_rules.results.keys import key_of
from ascinterp.lint_rules.results.records import as_record, report_from

MOST_IN_A_FOLDER = 64  # of 256 folders, so that no look-up lists many files
LARGEST_ENTRY = 64 << 10  # bytes, compressed


def kept_or_checked(source: Source, unsaved: Mapping[str, bytes], settings: str, check: Callable[[], Report]) -> Report:
    """`source` is just opened, with `unsaved`. `settings` spells whatever else `check` depends on."""
    key_from = partial(key_of, source, settings, source.files.paths)
    key = key_from(source.files)
    if key is None:
        return check()
    folder = f"lint/{key[:2]}"
    if entry := find_cached(folder, key):
        with suppress(OSError):  # another run may have dropped it since
            return report_from(json.loads(zlib.decompress(entry.read_bytes())))
    report = check()
    data = zlib.compress(json.dumps(as_record(report)).encode())
    # Clang reads headers by itself, so it may have seen one that was saved meanwhile.
    if len(data) <= LARGEST_ENTRY and key_from(Files(unsaved)) == key:
        with suppress(UsageError):  # a cache that cannot be written costs only time
            keep_cached(folder, key, lambda file: file.write_bytes(data), MOST_IN_A_FOLDER)
    return report
