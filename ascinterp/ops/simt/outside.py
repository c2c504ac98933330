"""A call that needs threads, reached by scalar code."""

from ascinterp.machine.core import Core
from ascinterp.ops.registry import op
from ascinterp.spec.rows.simt import threads


@op(*(row.name for row in threads.ROWS))
def without_threads(core: Core) -> None:
    help = "move it into a `__simt_vf__` function; a pure SIMT kernel needs `threads` in its case file"
    raise core.fault("simt-outside-threads", "scalar code uses SIMT's threads", help=help)
