"""Shows a profile: in the terminal, as JSON, as a trace for Perfetto, and as one HTML page."""
