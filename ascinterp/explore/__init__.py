"""Chooses launches for a kernel, and looks for one that fails: `explore(Request, ExploreOptions) -> Exploration`."""

from ascinterp.explore.exploration import Exploration, explore
from ascinterp.explore.options import ExploreOptions

__all__ = ["Exploration", "ExploreOptions", "explore"]
