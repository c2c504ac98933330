"""The Reg API. Each call adds to the trace of the vector function that it is in; interpreter/vf runs the trace."""

from ascinterp.ops.reg import arithmetic, conversions, counter, halves, lanes, masks, memory, unaligned

__all__ = ["arithmetic", "conversions", "counter", "halves", "lanes", "masks", "memory", "unaligned"]
