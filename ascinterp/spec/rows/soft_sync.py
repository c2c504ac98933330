"""Synchronisation through a workspace in GM."""

from ascinterp.spec.table import plain

ROWS = plain(
    "soft_sync",
    "Arrive GetWorkspaceLen IBSet IBWait InitDetermineComputeWorkspace NewGroupBarrier NotifyNextBlock SyncAll "
    "Wait WaitPreBlock",
)
