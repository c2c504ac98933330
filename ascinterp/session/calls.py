"""A launch from Python, on the caller's own arrays."""

from dataclasses import replace

from ascinterp.cases.binding import bind, check_blocks, element_types
from ascinterp.cases.case import Case
from ascinterp.cases.threads import thread_choices
from ascinterp.errors import KernelError
from ascinterp.interpreter.launch import launch
from ascinterp.operators import variant
from ascinterp.session.report import RunReport
from ascinterp.session.request import Hooks, PythonCall, Request
from ascinterp.session.settings import settings_for
from ascinterp.session.sources import SourceCache


def run_call(request: Request, call: PythonCall, hooks: Hooks, sources: SourceCache) -> RunReport:
    try:
        source = variant(call.source, call.tiling_key, element_types(call.arguments))
        settings = replace(settings_for(request, Case(), call.config, source, hooks), tiling_key=call.tiling_key)
        arguments = bind(source, source.kernel(call.kernel), call.arguments)
        choices = thread_choices(call.grid, call.threads, call.dynamic_ub)
        blocks = check_blocks(1 if (given := choices.blocks(call.blocks)) is None else given)
        if rejected := sources.rejected(source, source.full_name(call.kernel)):
            raise KernelError(rejected)
        settings = choices.applied(settings, source.kernel(call.kernel), blocks)
        machine = launch(source, call.kernel, arguments, blocks, settings=settings, observers=hooks.observers())
    except KernelError as error:
        return RunReport(request.strict, error.findings)
    return RunReport(request.strict, machine.findings, completed=machine.completed)
