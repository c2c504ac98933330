"""Does the turns of a tile loop in bulk, once they are shown to repeat. docs/short-cuts.md gives the design."""
