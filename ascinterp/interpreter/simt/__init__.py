"""SIMT. A block's threads run as the lanes of NumPy arrays, under masks; with `--reference`, one at a time."""
