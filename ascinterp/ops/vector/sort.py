"""Sorting and merging records of a score and an index, largest score first. Equal scores keep their order."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from ascinterp.machine.core import Core
from ascinterp.machine.dtypes import DTYPES, Array, DType
from ascinterp.machine.instructions import Outline
from ascinterp.machine.memory import Tensor
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region
from ascinterp.ops.numerics.formats import bits_of, decode
from ascinterp.ops.own_order import order_after
from ascinterp.ops.registry import op
from ascinterp.ops.vector.operands import Operand, check_tensor, issue, leading, worst
from ascinterp.ops.vector.overlap import check_apart
from ascinterp.ops.vector.stages import Stages, issue_stages

RECORD = DTYPES["uint64"]
GROUP = 32  # records in a repeat
LISTS = {3: 2, 7: 3, 15: 4}  # by validBit


class Merged:
    """How many records the last merge took from each list."""

    def __init__(self, core: Core) -> None:
        self.taken = (0, 0, 0, 0)
        self.could_stop = False


def _records(core: Core, repeats: int) -> int:
    return 0 if core.kind == "cube" else GROUP * index(repeats)


def _scores(records: Array, dtype: DType) -> Array:
    return records.astype(f"u{dtype.size}").view(dtype.numpy)


def _ranks(scores: Array, dtype: DType) -> Array:
    """Keys that ascend as scores descend, NaN first."""
    exact = decode(scores, dtype).astype(np.float64)
    return np.where(np.isnan(exact), -np.inf, -np.clip(exact, -1e300, 1e300))


@op("vector.Sort")
def sort(
    core: Core,
    dst: Tensor,
    scores: Tensor,
    indices: Tensor,
    repeats: int,
    destroyed: Sequence[Region],
    isFullSort: bool = False,
) -> None:
    if not (count := _records(core, repeats)):
        return
    target = leading(core, dst, "dst", count, RECORD)
    keys, labels = leading(core, scores, "scores", count), leading(core, indices, "indices", count)
    merges = isFullSort and count > GROUP
    size = count if merges else GROUP

    def run(pipe: Pipe) -> Stages:
        (values, value_tags), (numbers, number_tags) = keys.load(pipe), labels.load(pipe)
        order = _ranks(values, keys.dtype).reshape(-1, size).argsort(kind="stable")
        order = (order + np.arange(0, count, size)[:, None]).reshape(-1)
        records = bits_of(values) | bits_of(numbers).astype(np.uint64) << 32
        # A kernel that wants no indices leaves them unwritten, so each half of a record keeps its own tag.
        tags = None
        if value_tags is not None or number_tags is not None:
            halves = [np.zeros(count, np.uint8) if each is None else each[order] for each in (value_tags, number_tags)]
            tags = np.stack(halves, axis=1).repeat(4)
        yield
        pipe.write(target.region, records[order], tags)

    issue_stages(core, Outline(("Load", "Load", "Sort", "Store")), keys.dtype, repeats, run, destroyed)


@op("vector.Extract")
def extract(core: Core, scores: Tensor, indices: Tensor, src: Tensor, repeats: int) -> None:
    if not (count := _records(core, repeats)):
        return
    origin = leading(core, src, "src", 2 * count, DTYPES["uint32"])
    keys, labels = leading(core, scores, "scores", count), leading(core, indices, "indices", count)

    def run(pipe: Pipe) -> None:
        words, tags = origin.load(pipe)
        words = words.copy()
        keys.store(pipe, _scores(words[0::2], keys.dtype), None if tags is None else tags[0::2])
        labels.store(pipe, words[1::2], None if tags is None else tags[1::2])

    issue(core, Outline(("Load", "Store", "Store")), keys.dtype, -(-repeats // 2), run)


@op("vector.MrgSort")
def merge(core: Core, dst: Tensor, lists: Any, params: Any) -> None:
    if core.kind == "cube" or not params.repeatTimes:
        return
    lengths = [index(n) for n in params.elementLengths[: LISTS[params.validBit]]]
    total, stops = sum(lengths), params.ifExhaustedSuspension
    core.state(Merged).could_stop = bool(stops)
    # Repeats count only for four equal lists that are merged to the end.
    repeats = params.repeatTimes if lengths == lengths[:1] * 4 and not stops else 1

    def records(tensor: Tensor, role: str, repeat: int, count: int, alignment: int) -> Operand:
        check_tensor(core, tensor, role, alignment)
        moved = Tensor(tensor.buffer, tensor.offset + repeat * total * RECORD.size, count, RECORD)
        return leading(core, moved, role, count)

    def run(pipe: Pipe) -> None:
        for repeat in range(repeats):
            origins = [records(lists[n], f"src{n + 1}", repeat, size, 8) for n, size in enumerate(lengths) if size]
            loaded = [pipe.read(origin.region) for origin in origins]
            parts = [data.view(np.uint64) for data, _ in loaded]
            order = _merge_order(parts, dst.dtype, stops)
            owners = np.arange(len(lengths)).repeat(lengths)[order]
            core.state(Merged).taken = tuple(np.bincount(owners, minlength=4).tolist())
            target = records(dst, "dst", repeat, order.size, 32)
            check_apart(core, target, *origins)
            tags = None
            if worst(*[None if each is None else each.max() for _, each in loaded]):
                all_tags = [np.zeros(data.size, np.uint8) if each is None else each for data, each in loaded]
                tags = np.concatenate(all_tags).reshape(-1, RECORD.size)[order]
            pipe.write(target.region, np.concatenate(parts)[order], tags)

    if total:
        issue(core, Outline(("Load", "Sort", "Store")), dst.dtype, repeats * -(-total // GROUP), run)


def _merge_order(parts: list[Array], dtype: DType, stops: bool) -> Array:
    # A record cannot overtake an earlier one of its own list, even if the list is not sorted.
    ranks = [np.maximum.accumulate(_ranks(_scores(part, dtype), dtype)) for part in parts]
    order = np.concatenate(ranks).argsort(kind="stable")
    if stops:
        lasts = np.cumsum([part.size for part in parts]) - 1
        return order[: np.isin(order, lasts).argmax() + 1]
    return order


@op("vector.GetMrgSortResult")
def merged_counts(core: Core) -> tuple[int, ...]:
    if core.kind == "vector":
        order_after(core, "vector.GetMrgSortResult")
        if not core.state(Merged).could_stop:
            message = "GetMrgSortResult does not follow a MrgSort that stops when a list runs out"
            core.report("bad-argument", message, exemption="only-the-manual", help="set `ifExhaustedSuspension`")
    return core.state(Merged).taken
