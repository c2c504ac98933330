"""Runs the IR on the machine."""
