"""The arithmetic of the vector and cube units, on arrays of any shape. Nothing here knows about memory or masks.

Arrays have the NumPy type of their `DType`. A 4-bit element is a code in the low half of a byte of its own.
Callers silence NumPy's floating-point warnings, as a running machine does.
"""
