"""TBuffAddr and the handles of buffers."""

from ascinterp.spec.table import plain

ROWS = plain("handles", "Describe Described PutBack Whole")
