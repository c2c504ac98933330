"""A profile as the fields of `--format json`."""

from dataclasses import asdict
from typing import Any

from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.report.wording import source_line
from ascinterp.timing.estimates import Counts
from ascinterp.timing.profile import FunctionProfile, LaunchProfile, Profile
from ascinterp.timing.reasons import function_reasons, kernel_reasons

_FROM_THE_MODEL = {"cycles", "ipc", "stalled", "bound", "busy", "stalls", "reasons"}


def as_records(profile: Profile, files: Files) -> dict[str, Any]:
    records = _timed_records(profile, files)
    if not profile.is_timed:
        _blank_times(records)
    return records


def _blank_times(value: Any) -> None:
    """Every field stays, so that a reader need not know the chip."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key in _FROM_THE_MODEL:
                value[key] = [] if isinstance(inner, list) else None
            else:
                _blank_times(inner)
    elif isinstance(value, list):
        for inner in value:
            _blank_times(inner)


def _timed_records(profile: Profile, files: Files) -> dict[str, Any]:
    functions = profile.functions
    return {
        "profile": {"cycles": profile.cycles, "vfs": [_summary(function) for function in functions]},
        "breakdown": {
            "kernels": [_kernel(launch) for launch in profile.longest.values()],
            "vfs": [
                {
                    "name": function.name,
                    "barriers": function.total.barriers,
                    "masks": function.total.masks,
                    "register_bytes": function.total.register_bytes,
                    "exact": not function.total.outlined,
                    "reasons": [reason._asdict() for reason in function_reasons(function, profile.model)],
                }
                for function in functions
            ],
            "threads": [{"name": name, **asdict(counts)} for name, counts in profile.threads.items()],
            "lines": [_line(location, counts, files) for location, counts in sorted(profile.lines.items())],
        },
    }


def _summary(function: FunctionProfile) -> dict[str, Any]:
    total = function.total
    counts = {name: getattr(total, name) for name in ("exec", "loads", "stores", "cycles")}
    return {"name": function.name, "calls": function.calls, **counts, "ipc": round(total.ipc, 4)}


def _line(location: Location, counts: Counts, files: Files) -> dict[str, Any]:
    record = {"file": location.file, "line": location.line, "source": source_line(location, files).strip()}
    record |= asdict(counts)
    record["exact"] = not record.pop("outlined")
    return record


def _kernel(launch: LaunchProfile) -> dict[str, Any]:
    return {
        "name": launch.kernel,
        "cycles": launch.timeline.cycles,
        "bound": launch.bound.label,
        "reasons": [reason._asdict() for reason in kernel_reasons(launch)],
        "pipes": [
            {
                "name": use.label,
                "busy": round(use.share, 4),
                "bytes": use.bytes,
                "stalls": [
                    {"file": at.file, "line": at.line, "name": name, "sender": sender, "share": round(share, 4)}
                    for at, name, sender, share, _ in use.stalls
                ],
            }
            for use in launch.pipes
        ],
    }
