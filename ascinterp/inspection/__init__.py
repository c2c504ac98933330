"""Looks at a stepped run without changing it: its variables, memories and registers. It also runs it again."""
