"""Golden formulas, comparison and error statistics."""
