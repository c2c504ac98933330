"""Who runs the present statement."""

from ascinterp.machine.core import Core


def who(core: Core) -> str:
    return str(core)
