"""Finds the core and the source line for a slow path, so that generated code need not keep track of them."""

import sys
from contextvars import ContextVar
from types import FrameType
from typing import Any

from ascinterp.machine.core import Core, Fault
from ascinterp.machine.machine import Machine
from ascinterp.machine.stack import RunSite

GENERATED = "<kernel>"  # the file name of generated code, whose globals hold SITES: one for each line

running: ContextVar[Machine] = ContextVar("running")


class LatestCall:
    """What `here` last found on a core. Python takes long to give a frame's variables and line."""

    def __init__(self, core: Core) -> None:
        self.frame: FrameType | None = None
        self.callers: Any = None
        self.sites: dict[int, RunSite | None] = {}  # by the instruction


def here() -> Core:
    """The current core, with `stack` set to the statement that it is running."""
    machine = running.get()
    core = machine.scheduler.current
    assert core
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename != GENERATED:
        frame = frame.f_back
    if frame and not machine.waking:
        latest = core.state(LatestCall)
        if latest.frame is not frame:
            latest.frame, latest.callers, latest.sites = frame, frame.f_locals["frame"], {}
        callers, sites = latest.callers, latest.sites
        if frame.f_lasti not in sites:
            sites[frame.f_lasti] = frame.f_globals["SITES"][frame.f_lineno]
        site = sites[frame.f_lasti]
        if site is None:  # one of our own functions
            core.stack = callers
        elif core.stack[0] is not site or not site.callee:
            core.stack = (site, callers)
    return core


def unsupported(what: str) -> Fault:
    return here().fault("unsupported", f"{what} is not modelled")
