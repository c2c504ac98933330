"""Run and check Ascend C kernels without an NPU. docs/python.md describes what is exported here."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ascinterp.version import VERSION as __version__

if TYPE_CHECKING:
    from ascinterp.api import Program, Result, lint, load
    from ascinterp.errors import KernelError, UsageError
    from ascinterp.findings import Finding

__all__ = ["Finding", "KernelError", "Program", "Result", "UsageError", "__version__", "lint", "load"]

# Names are imported on first use, so that each command pays only for what it needs.
_HOMES = {"Finding": "findings", "KernelError": "errors", "UsageError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
