"""`ascinterp explain`: what a rule means, and how to satisfy it."""

import click

from ascinterp.errors import UsageError
from ascinterp.findings.catalogue import manual
from ascinterp.lint_rules.registry import BUILT_IN, all_entries
from ascinterp.suggest import suggest

COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.argument("rule", required=False)
@click.option("--manual", "as_manual", is_flag=True, help="Print every built-in rule, as the manual's page.")
def command(rule: str | None, as_manual: bool) -> None:
    """Describe a rule, with a bad and a good example. With no RULE, list them all."""
    if as_manual:
        click.echo(manual(all_entries(BUILT_IN).values()), nl=False)
        return
    entries = all_entries()
    if rule in entries:
        click.echo(_coloured(entries[rule].page()), nl=False)
    elif rule is not None:
        raise UsageError(f"there is no rule `{rule}`{suggest(rule, entries)}")
    else:
        width = max(map(len, entries))
        for entry in entries.values():
            name = click.style(entry.name.ljust(width), bold=True)
            click.echo(f"{name}  {', '.join(entry.by):9}  {entry.severity:7}  {entry.summary}")


def _coloured(page: str) -> str:
    before, fence, fix = page.partition("```diff\n")
    lines = (click.style(line, fg=COLOURS[line[0]]) if line[:1] in COLOURS else line for line in fix.split("\n"))
    return before + fence + "\n".join(lines)
