"""Counts what a kernel does and estimates its cycles, as a subscriber to machine events."""
