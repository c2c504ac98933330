"""Static rules over the IR."""
