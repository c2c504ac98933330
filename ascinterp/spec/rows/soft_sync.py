"""Synchronisation through a workspace in GM."""

from ascinterp.spec.limits import Aligned, AtLeast, OneOf, in_ub
from ascinterp.spec.table import ANY_ORDER, Op, plain

_ON_CUBE = "core == 'cube'"
_WITH_WORKSPACES = ("SyncAll", "InitDetermineComputeWorkspace", "WaitPreBlock", "NotifyNextBlock")
_SIGNAL = [*in_ub("ub"), AtLeast("id", 0, "`eventID`")]
_GROUP = [
    OneOf("mode", "MTE3_MODE", "the PipeMode", by="manual"),
    Aligned("workspace", 512, by="manual", help="give the barrier a workspace of its own"),
]

_CALLS = [
    *(Op(f"soft_sync.{name}", writes=["ub"], limits=in_ub("ub"), idle=_ON_CUBE) for name in _WITH_WORKSPACES),
    *(Op(f"soft_sync.{name}", writes=["ub"], limits=_SIGNAL, idle=_ON_CUBE) for name in ("IBSet", "IBWait")),
    Op("soft_sync.NewGroupBarrier", limits=_GROUP, idle=_ON_CUBE),
    *plain("soft_sync", "Arrive Wait GetWorkspaceLen"),
]
ROWS = [row._replace(orders=ANY_ORDER) for row in _CALLS]
