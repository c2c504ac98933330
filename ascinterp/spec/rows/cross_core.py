"""Flags and barriers between cores."""

from ascinterp.spec.table import plain

ROWS = plain("cross_core", "CrossCoreSetFlag CrossCoreWaitFlag SyncAll ffts_cross_core_sync")
