"""Which cores run a kernel."""

import re

from ascinterp import ir
from ascinterp.frontend.source import Source

_MIX = re.compile(r"mix\(\s*(\d+)\s*,\s*(\d+)\s*\)")
_TASK_TYPES = {
    **dict.fromkeys(("AIV_ONLY", "MIX_AIV_1_0", "VECTORCORE", "MIX_VECTOR_CORE"), (0, 1)),
    **dict.fromkeys(("AIC_ONLY", "MIX_AIC_1_0"), (1, 0)),
    **{"MIX_AIC_1_1": (1, 1), "MIX_AIC_1_2": (1, 2)},
}
# Lowering all that a kernel may call is slow, so it is done only where the text gives cause.
_CUBE_WORDS = re.compile(rb"Mmad|Fixpipe|LoadData|Position::[ABC]O?[12]\b|Hardware::L[01]")


def cores_per_block(source: Source, name: str, tiling_key: int | None = None) -> tuple[int, int]:
    """Cube and vector cores: by the kernel's qualifier, else its task type, else the operations that it uses."""
    kernel = source.kernel(name)
    for qualifier in kernel.qualifiers:
        if mix := _MIX.fullmatch(qualifier):
            return int(mix[1]), int(mix[2])
    if kernel.qualifiers & {"vector", "cube"}:
        return (1, 0) if "cube" in kernel.qualifiers else (0, 1)
    declared = {
        statement.statics.get("key"): str(statement.statics["type"]).removeprefix("KERNEL_TYPE_")
        for statement in ir.walk(kernel.body)
        if isinstance(statement, ir.Intrinsic) and statement.op == "language.TaskType"
    }
    if (task_type := declared.get(tiling_key) or declared.get(None)) in _TASK_TYPES:
        return _TASK_TYPES[task_type]
    if not source.mentions(_CUBE_WORDS) or "cube" not in _families(source.kernel(name, "cube")):
        return 0, 1
    return (1, 2) if source.depends_on_core or _families(kernel) & {"vector", "reg"} else (1, 0)


def _families(kernel: ir.Function) -> set[str]:
    return {statement.op.partition(".")[0] for statement in ir.reachable(kernel) if isinstance(statement, ir.Intrinsic)}
