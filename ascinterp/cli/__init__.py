"""The `ascinterp` command. Each subcommand is the `command` of a module here, imported only when it is used."""

import atexit
import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from ascinterp.children import unwinding_on_signals
from ascinterp.errors import UsageError
from ascinterp.findings.text import printable
from ascinterp.garbage import rare_collections
from ascinterp.suggest import suggest
from ascinterp.verdicts import BAD_CALL, INTERRUPTED, UNDECIDED
from ascinterp.version import VERSION

COMMANDS = ("run", "debug", "profile", "test", "explore", "lint", "explain", "lsp", "dap")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = import_module(f"{__name__}.{cmd_name}").command
            return command
        if ctx.resilient_parsing:
            return None
        if os.path.isfile(cmd_name):
            raise UsageError(f"`{cmd_name}` is a file, not a command; try `ascinterp run {cmd_name}`")
        raise UsageError(f"there is no command `{cmd_name}`{suggest(cmd_name, COMMANDS)}")

    def main(self, *args: Any, **options: Any) -> Any:
        atexit.register(gc.freeze)  # or Python searches all that is left for garbage, several times, as it ends
        with unwinding_on_signals(), rare_collections():
            return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """A bad call gets one line, whoever finds it."""
        try:
            return super().invoke(ctx)
        except (UsageError, click.UsageError) as error:
            message = error.format_message() if isinstance(error, click.UsageError) else str(error)
            click.echo(f"{click.style('error', fg='red', bold=True)}: {printable(message)}", err=True, color=colour())
            ctx.exit(BAD_CALL)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except BrokenPipeError:  # the reader has gone, as `head` does; click's status for this would blame the kernel
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(UNDECIDED)
        except OSError as error:  # a full disk, say
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(UNDECIDED)
        except MemoryError:
            click.echo("error: this machine ran out of memory, so there is no verdict; use a smaller size", err=True)
            ctx.exit(UNDECIDED)
        except Exception:  # Python's own status for this is 1, which would blame the kernel
            sys.excepthook(*sys.exc_info())
            click.echo("error: ascinterp itself failed, so there is no verdict; please report the above", err=True)
            ctx.exit(UNDECIDED)


def colour() -> bool | None:
    """Whether the environment forces colour on or off. Otherwise a terminal gets it."""
    if os.environ.get("NO_COLOR"):
        return False
    return True if os.environ.get("FORCE_COLOR") else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="ascinterp")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Run and check Ascend C kernels without an NPU or the vendor toolkit."""
    gc.freeze()  # the command's modules are loaded by now, and no search for garbage need visit them
    ctx.call_on_close(gc.unfreeze)
    ctx.color = colour()
    if isinstance(sys.stdout, TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="replace")  # source lines and names need not fit the locale
