"""Launch time over whole-array NumPy, with every check on. docs/performance.md has the method and the figures."""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import speed_startup
from speed_cases import CASES, ELEMENTS, Case, Workload
from speed_peers import PEERS
from speed_scalar import SCALAR_CASES, TURNS, ScalarWorkload

MB = 1 << 20
MOST_GROWTH, SPARE_MEMORY = 12, 300 * MB
LARGEST = 1 << 26


class Line(NamedTuple):
    text: str
    is_met: bool = True


def best(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The least processor time of each, taken in turns so that they meet the same load. One turn warms up."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(1 + repeats):
        for work, taken in zip(works, samples, strict=True):
            start = time.process_time()
            work()
            taken.append(time.process_time() - start)
    return [min(taken[1:]) for taken in samples]


def ratio(name: str, ours: float, numpy: float, target: int | None = None, against: str = "NumPy") -> Line:
    text, is_met = times(ours, numpy, target)
    return Line(f"{name:36} {ours * 1e3:7.0f} ms, {against} {numpy * 1e3:5.1f} ms: {text}", is_met)


def times(ours: float, theirs: float, target: int | None) -> Line:
    text = f"{ours / theirs:5.1f} times"
    return Line(f"{text} (target {target})", ours <= target * theirs) if target else Line(text)


def kernels(cases: list[Case], repeats: int) -> Iterator[Line]:
    for case in cases:
        work = Workload(case)
        unplanned, ours, numpy = best(repeats, work.launch_unplanned, work.launch, work.numpy)
        first, again = ratio(case.name, unplanned, numpy, case.first), times(ours, numpy, case.again)
        yield Line(f"{first.text}; launched again, {again.text.strip()}", first.is_met and again.is_met)
        work.check(work.output)


def scalar(cases: list[Case], repeats: int) -> Iterator[Line]:
    for case in SCALAR_CASES:
        work = ScalarWorkload(case)
        yield ratio(case.name, *best(min(repeats, 2), work.launch, work.python), case.target, "Python")
        work.check()


def reference(cases: list[Case], repeats: int) -> Iterator[Line]:
    work = Workload(cases[0])
    yield ratio(f"{cases[0].name}, --reference", *best(1, lambda: work.launch(reference=True), work.numpy))
    work.check(work.output)


def peers(cases: list[Case], repeats: int) -> Iterator[Line]:
    work = Workload(CASES[0])
    for name, prepare in PEERS.items():
        try:
            run = prepare(work.inputs[0], work.case.tile)
        except ImportError as error:
            yield Line(f"{name}: needs {error.name}; pip install '.[peers]'")
            continue
        work.check(run())
        theirs, ours, numpy = best(min(repeats, 3), run, work.launch, work.numpy)
        yield Line(f"{ratio(name, theirs, numpy).text}; {theirs / ours:.1f} times ours", ours < theirs)


def scaling(cases: list[Case], repeats: int) -> Iterator[Line]:
    for case in _one_of_each(cases):
        yield _growth(case.name, min(repeats, 3), Workload(case).launch, Workload(case, 10 * ELEMENTS).launch)
    for each in SCALAR_CASES[1:3]:
        yield _growth(
            each.name, 1, ScalarWorkload(each, TURNS // 4).launch, ScalarWorkload(each, 10 * TURNS // 4).launch
        )


def _growth(name: str, repeats: int, *works: Callable[[], object]) -> Line:
    small, large = best(repeats, *works)
    text = f"{name:36} ten times the work takes {large / small:.1f} times as long (target {MOST_GROWTH})"
    return Line(text, large <= MOST_GROWTH * small)


def memory(cases: list[Case], repeats: int) -> Iterator[Line]:
    sized = [(case, LARGEST) for case in _one_of_each(cases)]
    for case, elements in [*sized, (CASES[0]._replace(name="GELU, tiles of 8", tile=8), ELEMENTS)]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            arrays, peak = fresh.submit(_peak, case, elements).result()
        limit = 2 * arrays + SPARE_MEMORY
        text = f"{elements // MB}M elements: {arrays // MB} MB of GM, {peak // MB} MB at most (target {limit // MB})"
        yield Line(f"{case.name:36} {text}", peak <= limit)


def _peak(case: Case, elements: int) -> tuple[int, int]:
    work = Workload(case, elements)
    work.launch()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return sum(array.nbytes for array in (*work.inputs, work.output)), peak


def _one_of_each(cases: list[Case]) -> list[Case]:
    """The targets with queues, and the ragged rows, whose history is the hardest to keep small."""
    return [case for case in cases if (case.first and not case.flags) or "ragged" in case.name] or cases


def startup(cases: list[Case], repeats: int) -> Iterator[Line]:
    for name, factor in speed_startup.ratios():
        text = f"{name:36} from command to verdict: {factor:.1f} times `import numpy` (target {speed_startup.TARGET})"
        yield Line(text, factor <= speed_startup.TARGET)


PARTS = {part.__name__: part for part in (kernels, scalar, reference, scaling, memory, startup, peers)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the kernels with this in their names")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    cases = [case for case in CASES if options.only.lower() in case.name.lower()]
    if not cases or options.repeats < 1 or not set(options.parts) <= set(PARTS):
        parser.error("name parts and kernels that exist, and at least one repeat")
    missed = 0
    for part in options.parts or PARTS:
        for text, is_met in PARTS[part](cases, options.repeats):
            print(text if is_met else f"{text}  MISSED", flush=True)
            missed += not is_met
    return int(missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
