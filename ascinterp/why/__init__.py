"""Follows one element back to the inputs."""
