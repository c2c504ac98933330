"""Phrases and source text that the terminal and the page share."""

from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.findings.text import plural, printable
from ascinterp.timing.estimates import Counts
from ascinterp.timing.parameters import TIMED_CHIP
from ascinterp.timing.profile import LaunchProfile, Profile, Stall
from ascinterp.timing.reasons import place

ESTIMATES = "Cycles, IPC and shares are estimates from a model, not measurements."
UNTIMED = f"The cycle model is of {TIMED_CHIP} alone, so this chip gets counts and no cycles."
UNTIMED_THREADS = "The cycle model does not cover SIMT threads, so a run with any gets counts and no cycles."
THREAD_HEADS = (
    *("name", "calls", "threads", "GM read", "GM written", "UB read", "UB written"),
    *("atomics", "barriers", "fences", "warp calls"),
)
OUTLINES = "A ~ marks counts that only outline the SDK's own instructions for a call."
SHORTEST_STALL = 0.01  # of a pipe's time; shorter waits are not listed


def size(count: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if count < 1024 or unit == "GB":
            break
        count /= 1024
    return f"{count:.0f} {unit}" if unit == "B" or count >= 100 else f"{count:.1f} {unit}"


def figures(counts: Counts, zero: str = "") -> list[str]:
    """The columns exec, loads, stores, barriers and bytes."""
    mark, moved = "~" if counts.outlined else "", counts.register_bytes + counts.copied_bytes
    numbers = counts.exec, counts.loads, counts.stores, counts.barriers
    return [*(f"{mark}{number:,}" if number else zero for number in numbers), mark + size(moved) if moved else zero]


def pipe_counts(launch: LaunchProfile) -> list[tuple[str, str, str]]:
    """The columns pipe, operations and bytes."""
    return [(use.label, f"{use.operations:,}", size(use.bytes)) for use in launch.pipes if use.operations]


def thread_rows(profile: Profile) -> list[tuple[str, ...]]:
    """Under THREAD_HEADS."""
    rows = []
    for name, each in profile.threads.items():
        moved = map(size, (each.gm_read, each.gm_written, each.ub_read, each.ub_written))
        counts = (f"{count:,}" for count in (each.atomics, each.barriers, each.fences, each.warp_calls))
        rows.append((name, f"{each.calls:,}", f"{each.threads:,}", *moved, *counts))
    return rows


def ipc(counts: Counts) -> str:
    return f"{'~' * bool(counts.outlined)}{counts.ipc:.2f}"


def caveats(profile: Profile) -> list[str]:
    has_outlines = any(function.total.outlined for function in profile.functions)
    untimed = UNTIMED_THREADS if profile.threads else UNTIMED
    return [ESTIMATES if profile.is_timed else untimed, *[OUTLINES] * has_outlines]


def duration(launch: LaunchProfile) -> str:
    megahertz = launch.timeline.model.megahertz
    return f"{launch.timeline.cycles / megahertz:,.1f} us at {megahertz / 1000:g} GHz"


def setting(launch: LaunchProfile, profile: Profile) -> str:
    """Which launch this is."""
    parts = [plural(len(launch.timeline.blocks), "block"), profile.history[launch.number][1]]
    if (launches := sum(kernel == launch.kernel for kernel, _, _ in profile.history)) > 1:
        parts.append(f"{'the longest' if profile.is_timed else 'one'} of {launches:,} launches")
    if not launch.completed:
        parts.append("only as far as it ran")
    return ", ".join(filter(None, parts))


def scope(profile: Profile) -> str:
    launches = len(profile.history)
    return "summed over cores" + (f" and {launches:,} launches" if launches > 1 else "")


def stall_words(stall: Stall) -> str:
    return f"{stall.share:.0%} at {place(stall.location)} for {stall.awaited}"


def source_line(location: Location, files: Files) -> str:
    """With its indentation."""
    return printable(files.line(location.file, location.line).decode("utf-8-sig", "replace"))
