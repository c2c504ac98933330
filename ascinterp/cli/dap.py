"""`ascinterp dap`."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path

import click

from ascinterp.cli.launch_options import RunCommand, run_options
from ascinterp.cli.run import html_option, why_option
from ascinterp.debug.adapter import Adapter
from ascinterp.debug.wire import Wire
from ascinterp.errors import UsageError
from ascinterp.session import Request


@click.command("dap")
def command() -> None:
    """Debug a kernel from an editor, by the Debug Adapter Protocol on standard input and output.

    A launch takes `program`, the source, and `args`, the flags of `run`.
    """
    # Whatever else reads or writes these, such as a program's main() or a golden, must not get at the protocol.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # an editor sends it as it closes our input, which ends us
    wire = Wire(incoming, outgoing)
    Adapter(wire, _parse_launch).serve()
    if wire.complaint:
        raise UsageError(wire.complaint)


def _parse_launch(program: Path, words: Sequence[str]) -> tuple[Request, str | None]:
    @click.command(cls=RunCommand, add_help_option=False)
    @why_option
    @html_option
    @run_options
    def parse(request: Request, format: str, why: str | None) -> tuple[Request, str | None]:
        return request, why

    try:
        parsed: tuple[Request, str | None] = parse.main([str(program), *words], standalone_mode=False)
    except click.UsageError as error:
        raise UsageError(error.format_message()) from None
    return parsed
