"""Does the turns of a tile loop in bulk, once they are shown to repeat. docs/contributing.md gives the design."""
