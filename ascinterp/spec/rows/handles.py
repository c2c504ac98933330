"""TBuffAddr and the handles of buffers."""

from ascinterp.spec.table import plain

ROWS = plain("handles", "CrossCoreId Describe Described FirstAddress PutBack Whole")
