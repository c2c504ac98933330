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
        "outputs": [comparison.as_record() for comparison in outcome.comparisons],
    }
    compared = any(comparison.compared for comparison in outcome.comparisons)
    return LaunchSummary(outcome.point.label, status, compared, _words(outcome, compared, strict), record)


def _words(outcome: LaunchResult, compared: bool, strict: bool) -> str:
    """One launch in a line: what it found, what it compared, and what it did not."""
    failing = [f for f in outcome.findings if exit_status([f], strict)]
    parts = [", ".join(dict.fromkeys(f.rule for f in failing if f.rule != "golden-mismatch" or f.severity != "error"))]
    for comparison in outcome.comparisons:
        if comparison.differing:
            counts = f"{comparison.differing:,} of {comparison.compared:,}"
            parts.append(f"`{comparison.name}` differs in {counts} ({comparison.tolerance_text})")
        elif comparison.compared:
            parts.append(match_line(comparison))
    if not compared:
        why = "the outputs are empty" if outcome.comparisons else NO_GOLDEN
        parts.append(f"nothing was compared: {why if outcome.machine.completed else 'the kernel did not end'}")
    elif outcome.uncompared:
        parts.append(f"not compared: {', '.join(f'`{name}`' for name in outcome.uncompared)}")
    return "; ".join(filter(None, parts))
