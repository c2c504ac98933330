"""What an observer can be told while threads run one at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ascinterp import ir
from ascinterp.machine.core import Core
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine
from ascinterp.machine.region import Region


class JointResult(NamedTuple):
    node: ir.Intrinsic
    threads: list[int]
    names: list[str]
    rows: list[tuple[Any, ...]]  # the arguments of each thread
    results: list[Any] | None
    redo: Callable[[list[tuple[Any, ...]]], list[Any] | None]  # makes the call again, on other arguments


class ThreadObserver(Observer):
    """`on_access` hears of threads only when they have all ended. This hears of each as it goes."""

    def on_thread_access(self, core: Core, region: Region, mode: str) -> None:
        """The thread that `core.thread` names has made a load or a store."""

    def on_joint_call(self, core: Core, joint: JointResult) -> None:
        """Some threads have made a call together, such as an atomic or a shuffle."""


def thread_observers(machine: Machine) -> list[ThreadObserver]:
    return [observer for observer in machine.observers if isinstance(observer, ThreadObserver)]
