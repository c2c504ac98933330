"""How a launch is run. The request overrides the case file, then the configuration, then the source's build."""

from ascinterp.cases.case import Case
from ascinterp.frontend import Source
from ascinterp.lint_rules.config import Config
from ascinterp.machine.machine import Settings
from ascinterp.session.baselines import known_faults
from ascinterp.session.request import Hooks, Request


def settings_for(request: Request, case: Case, config: Config, source: Source, hooks: Hooks) -> Settings:
    choices = (request.auto_sync, case.auto_sync, config.auto_sync, source.options.auto_sync)
    return Settings(
        auto_sync=next(choice for choice in choices if choice is not None),
        max_steps=request.max_steps or case.max_steps or Settings.max_steps,
        reference=request.reference or request.is_stepped,
        is_stepped=request.is_stepped,
        print=hooks.print,
        watch=request.watch,
        counts_lines=request.counts_lines or bool(request.coverage),
        keep_going=request.keep_going,
        is_known=known_faults(request, config, source.files, case.expect),
    )
