"""A profile as tables in a terminal. The text always carries colour, which `click.echo` removes for a file."""

import textwrap
from collections.abc import Iterator

from ascinterp.colours import style
from ascinterp.files import Files
from ascinterp.findings.text import printable
from ascinterp.report.tables import table, terminal_width
from ascinterp.report.wording import (
    SHORTEST_STALL,
    THREAD_HEADS,
    caveats,
    duration,
    figures,
    ipc,
    pipe_counts,
    scope,
    setting,
    size,
    source_line,
    stall_words,
    thread_rows,
)
from ascinterp.timing.profile import LaunchProfile, Profile
from ascinterp.timing.reasons import Reason, function_reasons, kernel_reasons, place

BAR = 20
MOST_FUNCTIONS, MOST_EXPLAINED, MOST_LINES, MOST_LAUNCHES = 20, 4, 20, 12


def render(profile: Profile, files: Files) -> str:
    kernel = _timed_kernel if profile.is_timed else _counted_kernel
    sections = [_launches(profile), *(kernel(launch, profile) for launch in profile.longest.values())]
    sections += [_functions(profile), _threads(profile), _lines(profile, files)]
    return "\n\n".join([*filter(None, map("\n".join, sections)), style("\n".join(caveats(profile)), dim=True)]) + "\n"


def _launches(profile: Profile) -> Iterator[str]:
    if len(profile.history) > 1 and profile.is_timed:
        rows = [(" ".join(filter(None, words)), f"{cycles:,}") for *words, cycles in profile.history[:MOST_LAUNCHES]]
        rows.append((f"all {len(profile.history):,}", f"{profile.cycles:,}"))
        yield from table(("launch", "est. cycles"), rows, "<>")


def _counted_kernel(launch: LaunchProfile, profile: Profile) -> Iterator[str]:
    yield style(printable(launch.kernel), bold=True)
    yield printable(setting(launch, profile))
    yield from table(("pipe", "operations", "bytes"), pipe_counts(launch), "<>>")


def _timed_kernel(launch: LaunchProfile, profile: Profile) -> Iterator[str]:
    time = f"{launch.timeline.cycles:,} cycles ({duration(launch)})"
    yield style(f"{printable(launch.kernel)}: an estimated {time}", bold=True)
    yield printable(setting(launch, profile))
    rows = []
    for use in launch.pipes:
        stall = next((stall_words(stall) for stall in use.stalls if stall.share >= SHORTEST_STALL), "")
        bar = ("#" * round(use.share * BAR)).ljust(BAR, ".")
        if use.operations:
            rows.append((use.label + " *" * (use is launch.bound), f"{use.share:.0%}", bar, size(use.bytes), stall))
    yield from table(("pipe", "busy", "", "bytes", "longest wait"), rows, "<><><")
    for reason in kernel_reasons(launch):
        yield from _reason(reason.limit, reason)


def _functions(profile: Profile) -> Iterator[str]:
    functions = profile.functions
    if not functions:
        return
    yield style(f"Vector functions and LocalTensor calls, {scope(profile)}", bold=True)
    reasons = [function_reasons(function, profile.model) for function in functions[:MOST_FUNCTIONS]]
    rows = []
    for function, (reason, *_) in zip(functions, reasons, strict=False):
        total = function.total
        estimates = f"{total.cycles:,}", ipc(total)
        rows.append((function.name, f"{function.calls:,}", *figures(total, "0"), *estimates, reason.limit))
    heads = "name", "calls", "exec", "loads", "stores", "barriers", "UB<->reg", "est. cycles", "IPC", "limit"
    yield from table(heads, rows, "<>>>>>>>><", without=() if profile.is_timed else heads[-3:])
    if len(functions) > MOST_FUNCTIONS:
        yield f"  and {len(functions) - MOST_FUNCTIONS:,} more"
    advised = set()
    for function, each in zip(functions[:MOST_EXPLAINED] if profile.is_timed else (), reasons, strict=False):
        for reason in each:
            if not (function.is_tensor_call and reason.advice in advised):
                yield from _reason(function.name, reason)
            advised.add(reason.advice)


def _threads(profile: Profile) -> Iterator[str]:
    if profile.threads:
        yield style(f"SIMT functions, {scope(profile)}", bold=True)
        yield from table(THREAD_HEADS, thread_rows(profile), "<" + ">" * (len(THREAD_HEADS) - 1))


def _lines(profile: Profile, files: Files) -> Iterator[str]:
    lines = {
        location: counts
        for location, counts in profile.lines.items()
        if counts.cycles or counts.copied_bytes or counts.exec
    }
    if not lines:
        return
    shown = sorted(sorted(lines, key=lambda location: -profile.weight(lines[location]))[:MOST_LINES])
    title = "Lines" if len(shown) == len(lines) else f"The {len(shown)} costliest of {len(lines):,} lines"
    yield style(f"{title}, {scope(profile)}", bold=True)
    rows = [(place(at), *figures(lines[at]), f"{lines[at].cycles:,}", source_line(at, files).strip()) for at in shown]
    heads = "line", "exec", "loads", "stores", "barriers", "bytes", "est. cycles", "source"
    yield from table(heads, rows, "<>>>>>><", cuts=True, without=() if profile.is_timed else ["est. cycles"])


def _reason(subject: str, reason: Reason) -> Iterator[str]:
    for label, text, colour in ((subject, reason.text, "yellow"), ("  try", reason.advice, "green")):
        if text:
            label = printable(label)
            wrapped = textwrap.fill(
                printable(text), terminal_width(), initial_indent=" " * (len(label) + 2), subsequent_indent=" " * 7
            )
            yield style(label, fg=colour, bold=True) + ": " + wrapped.lstrip()
