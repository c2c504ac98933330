"""Source to IR. The only code that knows libclang."""

from ascinterp.frontend.options import Options
from ascinterp.frontend.source import Source
from ascinterp.frontend.unit import Unit

__all__ = ["Options", "Source", "Unit"]
