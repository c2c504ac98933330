"""A model of the chip: memories, pipes, cores and their scheduler."""
