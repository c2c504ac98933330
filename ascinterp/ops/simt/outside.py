"""A call that threads make together, reached by scalar code."""

from ascinterp.machine.core import Core
from ascinterp.ops.registry import NotModelled, op
from ascinterp.spec.rows.simt import threads
from ascinterp.spec.simt_kernels import THREAD_CALLS


@op(*THREAD_CALLS)
def without_threads(core: Core) -> None:
    help = "move it into a `__simt_vf__` function; a pure SIMT kernel needs `threads` in its case file"
    raise core.fault("simt-outside-threads", "scalar code uses SIMT's threads", help=help)


@op(*(row.name for row in threads.ROWS if row.name not in THREAD_CALLS))
def scalar_atomic(core: Core) -> None:
    raise NotModelled("this atomic in scalar code")
