"""High-level calls that normalise each row. A tiling that the host's helpers would not make is not modelled."""

import math
from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.own_order import order_before
from ascinterp.ops.registry import op
from ascinterp.ops.vector.masks import lanes_for
from ascinterp.ops.vector.matrix import Matrix, check_tiling, issue_on_rows, over_rows
from ascinterp.ops.vector.stages import Stages

_LANES = 64  # floats in a register


@op("vector.RmsNorm")
def rms_norm(
    core: Core,
    dst: Tensor,
    src: Tensor,
    gamma: Tensor,
    epsilon: float,
    tiling: Any,
    isBasicBlock: bool,
    destroyed: Sequence[Region],
) -> None:
    if core.kind == "cube":
        return
    pitch, live = index(tiling.hLength), index(tiling.originalHLength)
    rows = index(tiling.loopRound * tiling.mainBsLength + tiling.tailBsLength)
    expected = {"mainBshLength": tiling.mainBsLength * pitch}
    if tiling.tailBsLength:
        expected |= {"inputTailPos": (rows - tiling.tailBsLength) * pitch, "tailBshLength": tiling.tailBsLength * pitch}
    check_tiling(core, tiling, expected)
    if not lanes_for(core, src, rows * pitch):
        return
    columns = live if core.chip.has_library_in_registers else pitch
    if not core.chip.has_library_in_registers:
        live = pitch if isBasicBlock else live
        order_before(core, "vector.RmsNorm")
    origin, target = (Matrix(core, *each, rows, columns, pitch) for each in ((src, "src"), (dst, "dst")))
    weights = Matrix(core, gamma, "gamma", 1, columns)

    def run(pipe: Pipe) -> Stages:
        (x, tags), (scale, scale_tags) = origin.load(pipe), weights.load(pipe)
        mean_square = np.square(x[:, :live]).sum(axis=1, keepdims=True) * tiling.reciprocalOfHLength
        tags = np.maximum(np.maximum(tags, scale_tags), over_rows(tags[:, :live]))
        yield
        target.store_live(pipe, x / np.sqrt(mean_square + epsilon) * scale, tags)

    issue_on_rows(core, origin, "Mul Add Ln Exp Mul Mul", run, destroyed)


class _LayerNorm:
    """What both forms of the call compute. `weights` may lack "gamma" or "beta"."""

    def __init__(self, core: Core, tensors: dict[str, Tensor], rows: int, columns: int, pitch: int) -> None:
        self.core = core
        self.origin, self.target = (Matrix(core, tensors[role], role, rows, columns, pitch) for role in ("src", "dst"))
        self.mean, self.spread = (Matrix(core, tensors[role], role, 1, rows) for role in ("mean", "spread"))
        given = [role for role in ("gamma", "beta") if role in tensors]
        self.weights = {role: Matrix(core, tensors[role], role, 1, columns) for role in given}

    def issue(self, share: float, epsilon: float, gives_variance: bool, destroyed: Sequence[Region]) -> None:
        """`share` is what one element counts for in a mean."""

        def run(pipe: Pipe) -> Stages:
            x, x_tags = self.origin.load(pipe)
            mean = x.sum(axis=1, keepdims=True) * share
            variance = np.square(x - mean).sum(axis=1, keepdims=True) * share
            inverse = 1 / np.sqrt(variance + epsilon)
            result = (x - mean) * inverse
            tags = row_tags = over_rows(x_tags)
            for role, matrix in self.weights.items():
                values, weight_tags = matrix.load(pipe)
                result, tags = result * values if role == "gamma" else result + values, np.maximum(tags, weight_tags)
            yield
            self.mean.store(pipe, mean.T, row_tags.T)
            self.spread.store(pipe, (variance if gives_variance else inverse).T, row_tags.T)
            self.target.store_live(pipe, result, tags)

        issue_on_rows(self.core, self.origin, "Add Sub Mul Add Sqrt Div Mul Add", run, destroyed)


def _rounds(tiling: Any, rows: int, pitch: int, elements: str, count: str) -> dict[str, int]:
    """The fields that cut the rows into rounds. The last two arguments name those that give a round's size."""
    each = max(index(tiling.meanVarRoundSize), 1)
    full, rest = divmod(rows, each)
    expected = {"loopRound": full, "inputRoundSize": each * pitch, elements: each * pitch, count: each}
    expected["inputTailSize"] = rest * pitch
    if rest:
        expected |= {"inputTailPos": (rows - rest) * pitch, "meanVarTailSize": rest, "meanVarTailPos": rows - rest}
    return expected


@op("vector.LayerNorm")
def layer_norm(
    core: Core,
    dst: Tensor,
    mean: Tensor,
    spread: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    tiling: Any,
    destroyed: Sequence[Region],
) -> None:
    """The padding of a row counts as data. In registers it counts towards the row's length too."""
    rows, pitch = index(tiling.bLength * tiling.sLength), index(tiling.hLength)
    if not lanes_for(core, src, rows * pitch):
        return
    share = 1 / pitch
    if not core.chip.has_library_in_registers:
        share = tiling.lastDimValueBack
        check_tiling(core, tiling, _rounds(tiling, rows, pitch, "bshCurLength", "bsCurLength"))
    tensors = {"dst": dst, "mean": mean, "spread": spread, "src": src, "gamma": gamma, "beta": beta}
    _LayerNorm(core, tensors, rows, pitch, pitch).issue(share, epsilon, True, destroyed)


@op("vector.LayerNormSeparate")
def layer_norm_separate(
    core: Core,
    dst: Tensor,
    mean: Tensor,
    spread: Tensor,
    src: Tensor,
    gamma: Tensor,
    beta: Tensor,
    epsilon: float,
    para: Any,
    tiling: Any,
    config: Any,
    destroyed: Sequence[Region],
) -> None:
    rows, columns, pitch = map(index, para)
    if not lanes_for(core, src, rows * pitch):
        return
    expected = {"rLength": columns}
    if core.chip.has_library_in_registers:
        share, gives_variance = tiling.k2Rec * tiling.k2RRec, not config.isOutputRstd
        if columns > 2 * _LANES:
            expected["rHeadLength"] = 1 << int(math.log2(columns))
    else:
        share, gives_variance = tiling.rValueBack, False
        expected |= _rounds(tiling, rows, pitch, "arCurLength", "aCurLength")
        order_before(core, "vector.LayerNormSeparate")
    check_tiling(core, tiling, expected)
    tensors = {"dst": dst, "mean": mean, "spread": spread, "src": src}
    tensors |= {} if config.isNoGamma else {"gamma": gamma}
    tensors |= {} if config.isNoBeta else {"beta": beta}
    _LayerNorm(core, tensors, rows, columns, pitch).issue(share, epsilon, gives_variance, destroyed)
