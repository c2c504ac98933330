"""The flags with which `run` and `test` choose among an operator's own tests."""

from collections.abc import Callable
from typing import Any

import click

from ascinterp.session.request import MOST_ELEMENTS_IN_A_ROW

test_option = click.option(
    "--test", "tests", metavar="NAME", multiple=True, help="Only this test of the operator's own; * matches any text."
)
_SMALLEST = click.option(
    "--smallest", type=click.IntRange(1), metavar="N", help="Only the N smallest rows of each CSV file."
)
_MAX_ELEMENTS = click.option(
    "--max-elements",
    type=click.IntRange(1),
    metavar="N",
    help=f"Give no verdict on a CSV row with more elements.  [default: {MOST_ELEMENTS_IN_A_ROW:,}]",
)


def own_test_options(function: Callable[..., Any]) -> Callable[..., Any]:
    return _SMALLEST(_MAX_ELEMENTS(function))
