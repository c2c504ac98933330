"""How many threads a function may have, and whether a kernel is pure SIMT, so that threads run its whole body."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascinterp import ir
from ascinterp.spec.rows.simt import threads

# These mean nothing without threads. The C API has the atomics for scalar code too, by the same names.
THREAD_CALLS = frozenset(row.name for row in threads.ROWS if not row.name.startswith("simt.Atomic"))
_FOR_THREADS = ("simt.", "language.", "debug.", "scalar.", "system.GetSystemCycle", "special.GetCtrlSpr")


class ThreadCountFault(NamedTuple):
    message: str
    help: str


def thread_count_fault(shape: Sequence[int], function: ir.Function) -> ThreadCountFault | None:
    count, most = math.prod(shape), threads.MAX_THREADS
    started = f"`{function.name}` is started with {count} threads"
    if not 1 <= count <= most:
        help = "let each thread loop over several elements" if count else "skip the call when there is no work"
        return ThreadCountFault(f"{started}, but a block has 1 to {most}", help)
    if "launch_bounds" in function.qualifiers and function.launch_bound is None:
        return None
    bound = function.launch_bound or threads.DEFAULT_LAUNCH_BOUND
    if count <= bound:
        return None
    whose = "its" if function.launch_bound else "the default"
    return ThreadCountFault(
        f"{started}, but {whose} launch bound is {bound}", f"declare it `__launch_bounds__({count})`"
    )


def is_for_threads(op: str) -> bool:
    return op.startswith(_FOR_THREADS)


def may_be_simt_kernel(kernel: ir.Function) -> bool:
    """Whether nothing rules it out. If it never asks which thread it is, only its launch says."""
    names_cores = any(word in ("vector", "cube") or word.startswith("mix(") for word in kernel.qualifiers)
    return "global" in kernel.qualifiers and not names_cores and not any(map(_needs_scalar_unit, _own_code(kernel)))


def is_simt_kernel(kernel: ir.Function) -> bool:
    return may_be_simt_kernel(kernel) and any(map(_is_simt_call, _own_code(kernel)))


def _is_simt_call(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Intrinsic) and statement.op in THREAD_CALLS


def _needs_scalar_unit(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Call):
        return statement.as_vf
    return isinstance(statement, ir.Intrinsic) and not is_for_threads(statement.op)


def _own_code(kernel: ir.Function) -> Iterator[ir.Stmt]:
    """Its statements and those of the functions that it calls, but not of those that it launches."""
    found = [kernel]
    for function in found:
        for statement in ir.walk(function.body):
            yield statement
            if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
                callee = statement.callee.function
                if not statement.as_vf and "simt_vf" not in callee.qualifiers and callee not in found:
                    found.append(callee)
