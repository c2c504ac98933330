"""Which lines of the user's device code the launches reached."""

from ascinterp.line_coverage.counts import LineCoverage

__all__ = ["LineCoverage"]
