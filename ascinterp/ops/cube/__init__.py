"""The cube core's operations."""
