"""The launches that a case file gives when its sizes change."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascinterp.cases.case import SweepPoint
from ascinterp.cases.inputs import Inputs
from ascinterp.cases.job import Job
from ascinterp.errors import KernelError, UsageError
from ascinterp.explore.space import Forecast, Lengths, Space
from ascinterp.findings import exit_status
from ascinterp.interpreter.arguments import Allocation, PartialStruct, TensorList
from ascinterp.session import Hooks, Request, SourceCache
from ascinterp.session.jobs import job_for
from ascinterp.verdicts import FAILED

MOST_POINTS = 64  # of the case's own sweep
_LEAST_REACH = 1 << 19  # elements. Without host code, launches stay within this or
_GROWTH = 8  # this many times the case's largest


class CaseSpace(Space):
    def __init__(self, request: Request, job: Job, points: list[SweepPoint], free: list[str]) -> None:
        """The points differ only in the sizes that are `free`."""
        self._request, self._job, self._point, self._free = request, job, points[0], free
        self.source = job.source
        self.own = [tuple(int(point.sizes[name]) for name in free) for point in points]
        self.start = max(self.own, key=math.prod)
        self.traits = tuple(f"{name}={size}" for name, size in self._point.sizes.items() if name not in free)
        self.traits += (f"{job.case.path} {self._point.blocks}",)
        inputs = job.prepare(self._at(self.start))
        self.types = tuple(data.type_name for data in inputs.arrays.values())
        self._elements = _forecast(inputs).elements
        self._is_hosted = inputs.host_tiling is not None

    def _at(self, lengths: Lengths) -> SweepPoint:
        return self._point._replace(sizes={**self._point.sizes, **dict(zip(self._free, lengths, strict=True))})

    def least_elements(self, lengths: Lengths) -> int:
        return self._elements * math.prod(lengths) // max(math.prod(self.start), 1)

    def forecast(self, lengths: Lengths) -> Forecast | None:
        if not self._is_hosted and self.least_elements(lengths) > max(_LEAST_REACH, _GROWTH * self._elements):
            return None
        try:
            return _forecast(self._job.prepare(self._at(lengths)))
        except (UsageError, KernelError) as error:
            if isinstance(error, KernelError) and exit_status(error.findings) == FAILED:
                elements = self.least_elements(lengths)
                return Forecast(None, 1, elements, elements, lengths, crash=str(error.findings[0].location))
            self.refusal = str(error)
            return None

    def job(self, lengths: Lengths, hooks: Hooks, sources: SourceCache) -> Job:
        point = self._at(lengths)
        sizes = {name: (size,) for name, size in point.sizes.items()}
        case = replace(self._job.case, sizes=sizes, blocks=(point.blocks,), expect=())
        return job_for(replace(self._request, sizes={}), Path(self.source.path), case, hooks, sources)

    def label(self, lengths: Lengths) -> str:
        point, case = self._at(lengths), self._job.case
        shown = [f"{n}={size}" for n, size in point.sizes.items() if n in self._free or len(case.sizes[n]) > 1]
        return ", ".join(shown + [f"blocks={point.blocks}"] * (len(case.blocks) > 1)) or "as written"

    def unpromised(self, lengths: Lengths) -> list[int]:
        places = () if self._is_hosted else range(len(lengths))
        return [place for place in places if all(lengths[place] > own[place] for own in self.own)]

    def advice(self, lengths: Lengths) -> str:
        new = [place for place, length in enumerate(lengths) if all(length != own[place] for own in self.own)]
        if self._is_hosted or not new:
            return ""
        place = max(new, key=lengths.__getitem__)
        name, own = self._free[place], self.start[place]
        return (
            f'if the kernel is not meant for such sizes, say so in the case, as with {name} = "32 * k" or '
            f'{name} = "min(k, {own})", or hold it with --size {name}={own}'
        )


def case_spaces(request: Request, job: Job) -> Iterator[CaseSpace]:
    """One for each choice of the sizes that stay as they are, such as element types."""
    points = job.case.points()
    if job.case.epilogue is not None:
        raise UsageError(f"{job.case.path} tests an epilogue, and `run` already sweeps the awkward shapes of one")
    free = [name for name in job.case.sizes if name not in request.sizes and _may_vary(job, points[-1], name)]
    groups: dict[str, list[SweepPoint]] = {}
    for point in points[:: -(-len(points) // MOST_POINTS)]:
        held = [size for name, size in point.sizes.items() if name not in free]
        groups.setdefault(repr((held, point.blocks)), []).append(point)
    return (CaseSpace(request, job, group, free) for group in groups.values())


def _may_vary(job: Job, point: SweepPoint, name: str) -> bool:
    """Whether it sets the size of an array, and the kernel is told of it. A tile's length is not ours to choose."""
    if not all(type(size) is int and size >= 0 for size in job.case.sizes[name]):
        return False
    size, before = int(point.sizes[name]), job.prepare(point)
    for other in (2 * size or 1, size // 2, size + 1):
        try:
            after = job.prepare(point._replace(sizes={**point.sizes, name: other}))
        except (UsageError, KernelError):
            continue
        if _shapes(after) != _shapes(before) and (after.host_tiling or _told(after) != _told(before)):
            return True
    return False


def _shapes(inputs: Inputs) -> Mapping[str, tuple[int, ...]]:
    arrays = inputs.arrays.items()
    return {name: data.declared_shape for name, data in arrays if not inputs.is_workspace(name)}


def _told(inputs: Inputs) -> tuple[Any, ...]:
    lists = [argument.shapes for argument in inputs.arguments if isinstance(argument, TensorList)]
    return inputs.blocks, inputs.tiling_key, _numbers(inputs), lists


def _numbers(inputs: Inputs) -> bytes:
    """The scalars and the structs."""
    parts = []
    for argument in inputs.arguments:
        if isinstance(argument, int):
            parts.append((argument % (1 << 64)).to_bytes(8, "little"))
        elif isinstance(argument, PartialStruct):
            parts.append(argument.data)
        elif isinstance(argument, Allocation):
            array = inputs.arrays.get(argument.name)
            if array is None or "tiling" in argument.name.lower():
                parts.append(argument.data.tobytes())
    return b"".join(part.ljust(-(-len(part) // 4) * 4, b"\0") for part in parts)


def _forecast(inputs: Inputs) -> Forecast:
    arrays = [inputs.arrays[name] for name in _shapes(inputs) if name not in inputs.aliases]
    shape = max((data.declared_shape for data in arrays), key=math.prod, default=())
    sizes = sum(data.size for data in arrays), sum(data.raw.size for data in arrays)
    return Forecast(inputs.tiling_key, inputs.blocks, *sizes, shape, _numbers(inputs))
