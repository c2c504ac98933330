"""Runs vector functions. docs/contributing.md gives the design."""

from ascinterp.interpreter.vf.calls import call_vf

__all__ = ["call_vf"]
