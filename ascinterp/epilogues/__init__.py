"""Tests an epilogue class alone: our own kernel multiplies on the cube core and hands it each tile."""

from ascinterp.epilogues.job import epilogue_job

__all__ = ["epilogue_job"]
