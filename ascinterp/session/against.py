"""The earlier profile that `--against` names: one that was saved as JSON, or another source, run in the same way."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ascinterp.errors import UsageError
from ascinterp.report.changes import is_comparable
from ascinterp.report.records import as_records
from ascinterp.session import Hooks, Request, RunReport, run

_WRITES_NOTHING: dict[str, Any] = {"html": None, "trace": None, "build_dir": None, "coverage": None, "saves": ()}


class EarlierProfile(NamedTuple):
    record: dict[str, Any]
    files: list[Path]  # that it came from
    remark: str = ""


def profile_record(report: RunReport) -> dict[str, Any]:
    assert report.profile
    return {**as_records(report.profile, report.files), "launches": [launch.record for launch in report.launches]}


def earlier_profile(other: Path, request: Request) -> EarlierProfile:
    if other.suffix.lower() == ".json":
        return EarlierProfile(_saved(other), [other])
    case = None if other.suffix == ".toml" else request.case or _shared_case(other, request.file)
    request = replace(request, file=other, more_files=(), case=case, update_baseline=False, **_WRITES_NOTHING)
    report = run(replace(request, watch=frozenset()), Hooks(print=lambda text: None))
    if not (report.completed and report.profile):
        cause = "nothing says how to launch it" if report.starter else next(iter(report.findings), report.stopped)
        raise UsageError(f"--against: {other} does not run to its end: {cause}")
    remark = f"{other} does not pass; `ascinterp run` on it says why" if report.status else ""
    return EarlierProfile(profile_record(report), [other, *map(Path, report.files.paths)], remark)


def _shared_case(other: Path, file: Path) -> Path | None:
    """A source with no case of its own is launched by that of the later one."""
    own, shared = other.with_suffix(".toml"), file.with_suffix(".toml") if file.name else file
    return shared if other.is_file() and not own.is_file() and shared.is_file() else None


def _saved(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"--against: cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--against: {path} is not JSON: {error}") from None
    if not is_comparable(record):
        raise UsageError(f"--against: {path} is not what this version's `profile --format json` prints")
    return record
