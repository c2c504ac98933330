"""One run from source to verdict: `run(Request) -> RunReport`. The commands, pytest and the API are thin over it."""

from ascinterp.session.report import RunReport
from ascinterp.session.request import Hooks, PythonCall, Request
from ascinterp.session.runner import run
from ascinterp.session.sources import SourceCache

__all__ = ["Hooks", "PythonCall", "Request", "RunReport", "SourceCache", "run"]
