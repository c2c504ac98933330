"""`ascinterp explain`: what a rule means, and how to satisfy it."""

import inspect

import click

from ascinterp.errors import UsageError
from ascinterp.findings.catalogue import catalogue
from ascinterp.suggest import suggest

COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Describe a rule, with a bad and a good example. With no RULE, list them all."""
    entries = catalogue()
    if rule in entries:
        click.echo(_coloured(entries[rule].page()), nl=False)
        return
    added = _added_rules()
    if rule in added:
        click.echo(f"## {rule}\n\n{added[rule]}")
    elif rule is not None:
        raise UsageError(f"there is no rule `{rule}`{suggest(rule, [*entries, *added])}")
    else:
        rows = [(entry.name, ", ".join(entry.by), str(entry.severity), entry.summary) for entry in entries.values()]
        rows += [(name, "lint", "", text.partition("\n")[0]) for name, text in added.items()]
        width = max(len(row[0]) for row in rows)
        for name, by, severity, summary in rows:
            click.echo(f"{click.style(name.ljust(width), bold=True)}  {by:9}  {severity:7}  {summary}")


def _added_rules() -> dict[str, str]:
    """Rules from other packages are described by their class's docstring."""
    from ascinterp.lint_rules.registry import all_rules

    described = {name: inspect.cleandoc(rule.__doc__ or "") for rule in all_rules() for name in rule.names}
    return {name: text for name, text in described.items() if name not in catalogue()}


def _coloured(page: str) -> str:
    before, fence, fix = page.partition("```diff\n")
    lines = (click.style(line, fg=COLOURS[line[0]]) if line[:1] in COLOURS else line for line in fix.split("\n"))
    return before + fence + "\n".join(lines)
