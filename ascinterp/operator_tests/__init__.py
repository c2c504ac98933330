"""An operator's own tests: the rows of its CSV files with their golden, and its kernel's unit tests."""
