"""Operations of the language itself."""

from ascinterp.machine.core import Core
from ascinterp.ops.registry import op


@op("language.TaskType", "language.asc_vf_call")
def settled_by_the_front_end(core: Core) -> None:
    """A task type has chosen the cores before the launch, and asc_vf_call has become an ir.Call."""
