"""Which core this is, the clock, and workspaces."""

from ascinterp.spec.table import plain

ROWS = plain(
    "system",
    "GetBlockIdx GetBlockNum GetSubBlockIdx GetSubBlockNum GetSysWorkSpacePtr GetSystemCycle SetSysWorkspace "
    "get_block_idx SetNextTaskStart WaitPreTaskEnd",
)
