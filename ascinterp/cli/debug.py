"""`ascinterp debug`."""

import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress

import click

from ascinterp.cli.launch_options import RunCommand, run_options
from ascinterp.cli.options import emit
from ascinterp.cli.run import html_option, show, why_option
from ascinterp.debug.commands import DebugCommands, Quit
from ascinterp.debug.debugger import BadLaunch, Debugger
from ascinterp.errors import UsageError
from ascinterp.findings import exit_status
from ascinterp.findings.text import printable
from ascinterp.session import Request
from ascinterp.why.question import Question
from ascinterp.why.text import render


@click.command("debug", cls=RunCommand)
@why_option
@html_option
@run_options
@click.pass_context
def command(ctx: click.Context, request: Request, format: str, why: str | None) -> None:
    """Step through a kernel, forwards and back, and look at its variables, tensors, registers and pipes.

    It launches what `run` would, and stops at each error. Commands come from standard input; `help` lists them.
    The exit status is that of `run`, or that of the errors so far if you leave before the end.
    """
    if not request.file.exists():
        raise UsageError(f"there is no file {request.file}")
    terminal = _Terminal(request, format, why)
    with closing(terminal.debugger), suppress(Quit):
        for line in terminal.lines():
            terminal.execute(line)
    ctx.exit(terminal.status)


class _Terminal:
    def __init__(self, request: Request, format: str, why: str | None) -> None:
        self._format, self._why = format, why
        self._is_read_by_program = format in ("json", "sarif")
        self._streams = sys.stderr if self._is_read_by_program else sys.stdout, sys.stderr
        self._is_mid_line = False
        self._final_status = 0
        self.debugger = Debugger(request, self._print)
        self._commands = DebugCommands(self.debugger, self._write, self._on_end)
        if why is not None:
            Question(why)  # a wrong one is refused now

    @property
    def status(self) -> int:
        debugger = self.debugger
        return self._final_status if debugger.report else exit_status(debugger.errors.values(), debugger.request.strict)

    def lines(self) -> Iterable[str]:
        if not sys.stdin.isatty():
            return click.open_file("-", encoding="utf-8-sig", errors="replace")
        from ascinterp.debug.prompt import typed_lines

        self._write("Try `break LINE` and `run`, or `step`. `help` lists the commands.")
        return typed_lines(self._commands)

    def execute(self, line: str) -> None:
        try:
            with self._pausing_on_interrupt():
                self._commands.execute(line)
        except BadLaunch as error:
            raise UsageError(error) from None
        except UsageError as error:
            click.echo(f"{click.style('error', fg='red', bold=True)}: {printable(str(error))}", err=True)

    @contextmanager
    def _pausing_on_interrupt(self) -> Iterator[None]:
        """On a terminal, Ctrl-C pauses at the next line. A second one leaves."""

        def pause(number: int, frame: object) -> None:
            if self.debugger.is_pause_asked:
                raise KeyboardInterrupt
            self.debugger.is_pause_asked = True

        if not sys.stdin.isatty():
            yield
            return
        before = signal.signal(signal.SIGINT, pause)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
            self.debugger.is_pause_asked = False

    def _print(self, text: str, is_error: bool) -> None:
        self._is_mid_line = not text.endswith("\n")
        print(text, end="", file=self._streams[is_error], flush=True)

    def _write(self, text: str) -> None:
        click.echo("\n" * self._is_mid_line + text, err=self._is_read_by_program)
        self._is_mid_line = False

    def _on_end(self) -> None:
        debugger, report = self.debugger, self.debugger.report
        assert report
        if self._is_mid_line:
            self._print("\n", False)
        story = None if self._why is None else Question(self._why).answer_by_replay(debugger.request)
        preface = f"{render(story, report.files)}\n\n" if story else ""
        self._final_status = report.status
        if self._format != "text" or report.starter:
            extra = {"why": story.as_records()} if story else {}
            self._final_status = show(report, self._format, preface, **extra)
        else:
            emit(debugger.unseen_findings(), "text", preface + report.summary(), report.files)
