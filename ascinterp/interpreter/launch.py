"""Runs one launch of a kernel on a fresh machine."""

from __future__ import annotations

import os
import traceback
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from ascinterp import ir
from ascinterp.checks import all_checks
from ascinterp.checks.read_only import ReadOnlyArrays
from ascinterp.errors import UsageError
from ascinterp.findings import exit_status
from ascinterp.frontend import Source
from ascinterp.frontend.checkouts import at_users_call
from ascinterp.frontend.lone_vf import AROUND_VF
from ascinterp.interpreter import objects, pointers
from ascinterp.interpreter.arguments import Allocation, Argument
from ascinterp.interpreter.context import here, running
from ascinterp.interpreter.functions import code_of
from ascinterp.interpreter.placing import PlacedArguments, has_read_only
from ascinterp.interpreter.second_order import copy_if_it_may_poll, report_second_order
from ascinterp.machine import numbers
from ascinterp.machine.core import Core, Fault
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Grid, Machine, Settings
from ascinterp.machine.stack import RunSite
from ascinterp.operators import OperatorSource
from ascinterp.ops.registry import NotModelled
from ascinterp.ops.system import Workspace
from ascinterp.spec.chips import CHIPS


def launch(
    source: Source,
    name: str,
    arguments: Sequence[Argument],
    blocks: int,
    settings: Settings = Settings(),  # noqa: B008 - frozen
    observers: Sequence[Observer] = (),
    allocations: Sequence[Allocation] = (),
) -> Machine:
    """`allocations` is more GM, which pointers may name by address."""
    if isinstance(source, OperatorSource):
        source.check_key()
    facts = source.facts(name, settings.tiling_key)
    if facts.cores == (1, 1) and facts.serves_messages:  # the build tells the library how many vector cores it has
        source = source.variant({"__MIX_CORE_AIC_RATION__": "1"})
    again = copy_if_it_may_poll(source, name, blocks, settings, (arguments, allocations))
    machine = _launch_once(source, name, arguments, blocks, settings, [*observers, *filter(None, [again])], allocations)
    if machine.history.polling.had_choice and machine.completed and not exit_status(machine.findings):
        second = None
        if again:
            quiet = replace(settings, print=lambda text: None, watch=frozenset())
            second = _launch_once(source, name, again.arguments, blocks, quiet, [again], again.allocations)
        report_second_order(machine, second, source.kernel(name).location)
    return machine


def _launch_once(
    source: Source,
    name: str,
    arguments: Sequence[Argument],
    blocks: int,
    settings: Settings,
    observers: Sequence[Observer],
    allocations: Sequence[Allocation],
) -> Machine:
    facts = source.facts(name, settings.tiling_key)
    cubes, vectors = facts.cores
    kernels = {kind: source.kernel(name, kind) for kind in facts.cores.kinds}
    kernel = source.kernel(name)
    if len(arguments) != len(kernel.parameters):
        raise UsageError(f"`{kernel.name}` takes {len(kernel.parameters)} arguments, not {len(arguments)}")
    guard = ReadOnlyArrays()
    checks = [*all_checks(), guard] if has_read_only(arguments) else all_checks()
    machine = Machine(CHIPS[source.options.arch], Grid(blocks, cubes, vectors), settings, [*checks, *observers])
    machine.source = source
    machine.relocate = lambda finding: at_users_call(finding, source.options.sdk)
    placed = PlacedArguments(machine, arguments, allocations, guard)
    machine.state(Workspace).is_fixed = isinstance(source, OperatorSource)
    if isinstance(source, OperatorSource):
        _mark_workspace(machine, [parameter.name for parameter in kernel.parameters])
    arrays = {kind: facts.on_chip_arrays(kind) for kind in kernels}
    if settings.threads:
        from ascinterp.interpreter.simt.widening import blocks_at_once

        machine.grid = machine.grid._replace(blocks_at_once=blocks_at_once(machine, kernel, any(arrays.values())))

    def run(core: Core) -> None:
        function = kernels[core.kind]
        for array in arrays[core.kind]:
            objects.on_chip(core, array)
        if AROUND_VF in function.qualifiers:
            _run_alone(core, function, placed, settings)
            return
        values = placed.for_core(function.written_types)
        if settings.threads:
            from ascinterp.interpreter.simt.launch import start_threads

            start_threads(core, function, settings.threads, values)
        else:
            code_of(function, settings)(core, None, *values)

    def start() -> None:
        running.set(machine)
        numbers.on_use.set(lambda number, how: pointers.use_undefined(here(), number.origin, how))
        machine.run(lambda core: _guarded(run, core), (RunSite(kernel.location, kernel.name), None))

    for doubt in source.doubts:
        machine.report(doubt)
    machine.kept = kernel.derived.pop(Machine, {})
    copy_context().run(start)
    if machine.is_clean:
        kernel.derived[Machine] = machine.kept
    return machine


def _run_alone(core: Core, kernel: ir.Function, placed: PlacedArguments, settings: Settings) -> None:
    from ascinterp.interpreter.ub_arguments import UbArguments

    in_ub = UbArguments(core)
    code_of(kernel, settings)(core, None, *placed.for_core(kernel.written_types, in_ub.placed))
    in_ub.copy_out()


def _mark_workspace(machine: Machine, parameters: list[str]) -> None:
    """An operator's comes before its tiling."""
    for memory in machine.allocations:
        memory.is_workspace = memory.whole.name in parameters[-2:-1] and "workspace" in memory.whole.name.lower()


def _guarded(run: Any, core: Core) -> None:
    """Whatever else stops a core ends the run without a verdict."""
    try:
        run(core)
    except NotModelled as error:
        raise core.fault("unsupported", f"{error} is not modelled", help=error.help) from None
    except RecursionError:
        raise core.fault("limit", "calls nest too deeply; is there a recursion without an end?") from None
    except (Fault, UsageError, OSError, MemoryError):
        raise
    except Exception as error:
        if os.environ.get("ASCINTERP_DEBUG"):
            raise
        if core.machine.went_past:
            message = "the model cannot go on here, after the faults that it ran past"
            raise core.fault("unsupported", message, help="mend those first") from error
        last = traceback.extract_tb(error.__traceback__)[-1]
        message = f"ascinterp failed here: {error!r} in {os.path.basename(last.filename)}:{last.lineno}"
        raise core.fault(
            "unsupported", message, help="this is our bug; ASCINTERP_DEBUG=1 shows the traceback"
        ) from error
