"""Spreads targets over processes, none of which outlives us."""

import os
import signal
from collections.abc import Iterator, Sequence

from ascinterp.children import end_with_parent
from ascinterp.lint_rules.report import Report
from ascinterp.lint_rules.targets import Target, crashed, lint_target

FEWEST_IN_PARALLEL = 4


def lint_each(targets: Sequence[Target], jobs: int | None) -> list[Report]:
    workers = min(jobs or os.cpu_count() or 1, len(targets) - 1)
    if workers < 2 or len(targets) < FEWEST_IN_PARALLEL:
        return [lint_target(target) for target in targets]
    # The first target loads libclang and precompiles the headers, so that each worker starts with both.
    return [lint_target(targets[0]), *_despite_crashes(targets[1:], workers)]


def _despite_crashes(targets: Sequence[Target], workers: int) -> list[Report]:
    from concurrent.futures.process import BrokenProcessPool

    reports: list[Report] = []
    width = len(targets)
    while len(reports) < len(targets):
        try:
            for report in _in_pool(targets[len(reports) : len(reports) + width], min(workers, width)):
                reports.append(report)
            width = len(targets)
        except BrokenProcessPool:
            # libclang crashed. The next target runs alone, to see whether it was the cause.
            if width == 1:
                reports.append(crashed(targets[len(reports)], "the C++ front end crashed on it"))
            width = 1 if width > 1 else len(targets)
    return reports


def _in_pool(targets: Sequence[Target], workers: int) -> Iterator[Report]:
    import multiprocessing
    from concurrent.futures.process import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if "fork" in multiprocessing.get_all_start_methods() else None)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (os.getpid(),))
    try:
        for future in [pool.submit(lint_target, target) for target in targets]:
            yield future.result()
    except BaseException:
        for worker in list(pool._processes.values()):  # shutdown alone would wait for the files in hand
            worker.kill()
        raise
    finally:
        pool.shutdown()


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent answers it
    end_with_parent()
    if os.getppid() != parent:  # it ended before that took effect
        os._exit(1)
