"""Sums up one launch of a case, in words and for the JSON."""

from ascinterp.cases.job import LaunchResult
from ascinterp.findings import exit_status
from ascinterp.golden.report import match_line
from ascinterp.session.report import LaunchSummary

NO_GOLDEN = "there is no golden"


def summarise(kernel: str, outcome: LaunchResult, strict: bool) -> LaunchSummary:
    status = exit_status(outcome.findings, strict)
    record = {
        "kernel": kernel,
        "sizes": outcome.inputs.sizes,
        "blocks": outcome.inputs.blocks,
        "status": status,
        "completed": outcome.machine.completed,
        "outputs": [tally.as_record() for tally in outcome.tallies],
    }
    compared = any(tally.compared for tally in outcome.tallies)
    return LaunchSummary(outcome.point.label, status, compared, _words(outcome, compared, strict), record)


def _words(outcome: LaunchResult, compared: bool, strict: bool) -> str:
    """One launch in a line: what it found, what it compared, and what it did not."""
    failing = [f for f in outcome.findings if exit_status([f], strict)]
    parts = [", ".join(dict.fromkeys(f.rule for f in failing if f.rule != "golden-mismatch" or f.severity != "error"))]
    for tally in outcome.tallies:
        if tally.differing:
            counts = f"{tally.differing:,} of {tally.compared:,}"
            parts.append(f"`{tally.name}` differs in {counts} ({tally.tolerance_text})")
        elif tally.compared:
            parts.append(match_line(tally))
    if not compared:
        why = "the outputs are empty" if outcome.tallies else NO_GOLDEN
        parts.append(f"nothing was compared: {why if outcome.machine.completed else 'the kernel did not end'}")
    elif outcome.uncompared:
        parts.append(f"not compared: {', '.join(f'`{name}`' for name in outcome.uncompared)}")
    return "; ".join(filter(None, parts))
