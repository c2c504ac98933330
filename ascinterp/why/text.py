"""A story as the terminal shows it."""

from collections.abc import Iterator
from itertools import groupby
from os.path import basename

from ascinterp.colours import style
from ascinterp.files import Files
from ascinterp.findings import Location
from ascinterp.findings.text import WIDEST_LINE, plural, printable
from ascinterp.why.story import Citation, NamedValue, Placing, Story, WhyStep, describe


def render(story: Story, files: Files) -> str:
    subject = story.subject
    remarks = [*filter(None, (story.launch, subject.origin))]
    lines = [
        style("why", fg="cyan", bold=True)
        + style(printable(f": {', '.join([str(subject.value), *remarks])}"), bold=True)
    ]
    margin = " " * (len(str(len(story.steps))) + 2)
    context, placings = "", set[tuple[NamedValue, Location | None]]()
    for step in story.steps:
        site, callers = step.stack
        if (here := describe(step.who, (site, callers and (callers[0], None)))) != context:
            context = here
            lines.append(style(margin + printable(context), dim=True))
        number = f"#{story.numbers[step]}".ljust(len(margin))
        lines.append(style(number + printable(_place(site.location)), fg="blue") + f"  {_source(step, files)}")
        fresh = [
            each for each in step.placings if each.source.steps or (each.source.value, each.location) not in placings
        ]
        placings.update((source.value, location) for source, location in fresh)
        lines += [margin + "  " + line for line in _details(story, step, fresh)]
    return "\n".join(lines)


def _place(location: Location) -> str:
    return f"{basename(location.file)}:{location.line}"


def _source(step: WhyStep, files: Files) -> str:
    line = files.line(*step.stack[0].location[:2]).decode("utf-8-sig", "replace").strip()
    return printable(line[:WIDEST_LINE] or step.operation)


def _details(story: Story, step: WhyStep, placings: list[Placing]) -> Iterator[str]:
    result = style(printable(str(step.result)), bold=True) + style(f" at {step.address}", dim=True) * bool(step.address)
    parts = []
    for among, sources in groupby(step.sources, key=lambda source: source.among):
        cited = ", ".join(_cited(story, source) for source in sources)
        parts.append(f"{among}, such as {cited}" if among else cited)
    yield result + printable(f", from {'; '.join(parts)}" * bool(parts))
    if step.inside:
        yield style(printable(f"by {step.operation} at {_place(step.inside)}"), dim=True)
    if step.note:
        yield style(step.note, fg="yellow")
    if placings:
        listed = (_cited(story, source, _place(location) if location else "") for source, location in placings)
        yield style(printable(f"where {', '.join(listed)}"), dim=True)


def _cited(story: Story, source: Citation, otherwise: str = "") -> str:
    steps = " ".join(f"#{story.numbers[step]}" for step in source.steps)
    skipped = f"{plural(source.skipped, 'step')} on lines shown here" * bool(source.skipped)
    remark = ", then ".join(filter(None, (skipped, steps, source.origin))) or otherwise
    return f"{source.value} ({remark})" if remark else str(source.value)
