"""`ascinterp lsp`: the language server."""

from typing import Any

import click

from ascinterp.cli.options import build_options
from ascinterp.editor import workers
from ascinterp.frontend.checkouts import checkouts


@click.command()
@build_options
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # some clients add it by themselves
def command(**flags: Any) -> None:
    """Show lint's findings in an editor, as a language server on standard input and output.

    The flags apply to every file, as they do for `lint`.
    """
    checkouts(flags["sdk"])  # a wrong folder is told now, and not once for each file
    workers.start()
    from ascinterp.editor.checking import LintFlags  # these are slow to import, and the workers warm up meanwhile
    from ascinterp.editor.server import Server

    Server(LintFlags(**flags)).start_io()
