"""Formulas, comparison and error statistics."""
