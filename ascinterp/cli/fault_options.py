"""The flags that say what a run does at a fault."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

_FLAGS = (
    click.option("--keep-going", is_flag=True, help="Run past a fault where the model can. The run still fails."),
    click.option("--baseline", type=Path, metavar="FILE", help="Run past the faults that FILE lists, and accept them."),
    click.option("--update-baseline", is_flag=True, help="Write the present faults to the baseline file."),
)


def fault_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command
