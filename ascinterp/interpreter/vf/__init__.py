"""Runs vector functions."""
