"""The debugger for editors. Each method named `on_...` answers the request of that name."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ascinterp.colours import unstyle
from ascinterp.debug.breakpoints import Breakpoints
from ascinterp.debug.commands import DebugCommands
from ascinterp.debug.debugger import BadLaunch, Debugger, Halt
from ascinterp.debug.evaluation import evaluate
from ascinterp.debug.trees import Trees
from ascinterp.debug.wire import Message, Wire
from ascinterp.errors import UsageError
from ascinterp.findings import Location
from ascinterp.findings.text import render
from ascinterp.inspection.variables import Unreadable
from ascinterp.machine.core import Core
from ascinterp.session import Request
from ascinterp.verdicts import BAD_CALL
from ascinterp.why.question import Question
from ascinterp.why.text import render as render_story

CAPABILITIES = {
    "supportsConfigurationDoneRequest": True,
    "supportsConditionalBreakpoints": True,
    "supportsFunctionBreakpoints": True,
    "supportsEvaluateForHovers": True,
    "supportsStepBack": True,
    "supportsRestartRequest": True,
    "supportsExceptionInfoRequest": True,
    "supportsTerminateRequest": True,
    "exceptionBreakpointFilters": [{"filter": "errors", "label": "Errors in the kernel", "default": True}],
}
WHILE_RUNNING = (
    "threads",
    "setBreakpoints",
    "setFunctionBreakpoints",
    "setExceptionBreakpoints",
    "disconnect",
    "terminate",
)
CONSOLE_COMMANDS = ("why", "pipes", "ub", "print", "locals", "backtrace")
FRAMES_OF_A_CORE = 10_000
_NOT_IN_A_COMMAND = re.compile("[\0\ud800-\udfff]")
_REASONS = {"error": "exception"}

# Takes a source and the flags of `run`. Gives the request, and the element of `--why`.
ParseLaunch = Callable[[Path, Sequence[str]], tuple[Request, str | None]]


class _Disconnect(BaseException):
    pass


class Adapter:
    def __init__(self, wire: Wire, parse: ParseLaunch) -> None:
        self._wire, self._parse = wire, parse
        self._breakpoints = Breakpoints()
        self._session: Debugger | None = None
        self._why: str | None = None
        self._trees = Trees()
        self._first_line = self._first_column = 1
        self._stops_at_errors, self._stops_at_entry, self._is_configured = True, False, False
        self._is_plain_run = False
        self._stopped_core: Core | None = None
        self._action: Callable[[], Halt] | None = None  # to be done once its request has been answered

    def serve(self) -> None:
        try:
            while True:
                self._answer(self._wire.next_request())
                action, self._action = self._action, None
                if action:
                    self._perform(action)
        except _Disconnect:
            if self._session:
                self._session.close()

    def _answer(self, request: Message) -> None:
        command, arguments = str(request.get("command")), request.get("arguments") or {}
        handler = getattr(self, "on_" + re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", command), None)
        try:
            if handler is None:
                raise UsageError(f"`{command}` is not supported")
            if not isinstance(arguments, dict):
                raise UsageError("the arguments must be an object")
            self._wire.respond(request, handler(arguments))
        except (UsageError, Unreadable, OSError) as error:
            self._wire.respond(request, error=str(error))
        if command == "initialize":
            self._wire.event("initialized")
        elif command in ("disconnect", "terminate"):
            self._wire.event("terminated")
            raise _Disconnect

    def _poll(self) -> None:
        """Other requests wait for the next stop, in their order."""
        waiting = self._wire.waiting
        for request in [each for each in list(waiting) if each.get("command") == "pause"] if waiting else ():
            waiting.remove(request)
            self._answer(request)
        while waiting and waiting[0].get("command") in WHILE_RUNNING:
            self._answer(waiting.popleft())

    @property
    def _debugger(self) -> Debugger:
        if not self._session:
            raise UsageError("nothing has been launched")
        return self._session

    # Events.

    def _output(self, text: str, category: str = "console") -> None:
        self._wire.event("output", category=category, output=unstyle(text) if category == "console" else text)

    def _perform(self, action: Callable[[], Halt]) -> None:
        self._trees = Trees()
        try:
            halt = action()
            if halt.reason == "end":
                self._end()
            else:
                self._stopped(halt)
        except (BadLaunch, UsageError) as error:
            self._output(f"error: {error}\n", "stderr")
            self._exit(BAD_CALL)

    def _stopped(self, halt: Halt) -> None:
        debugger = self._debugger
        for finding in halt.findings:
            self._output(render(finding, self._breakpoints.files) + "\n\n")
        if halt.remark:
            self._output(halt.remark + "\n")
        reason, self._stops_at_entry = (
            "entry" if self._stops_at_entry else _REASONS.get(halt.reason, halt.reason),
            False,
        )
        details: Message = {"hitBreakpointIds": [each.number for each in halt.breakpoints]} if halt.breakpoints else {}
        for finding in halt.findings[:1]:
            details = {"description": finding.rule, "text": f"{finding.rule}: {finding.message}"}
        thread = self._cores().index(debugger.core) + 1 if debugger.core else 1
        self._stopped_core = debugger.core
        self._wire.event("stopped", reason=reason, threadId=thread, allThreadsStopped=True, **details)

    def _end(self) -> None:
        debugger, report = self._debugger, self._debugger.report
        assert report
        if report.starter:
            raise UsageError(
                f"nothing says how to launch; `ascinterp run {debugger.request.file}` prints a case to edit"
            )
        texts = [render(finding, report.files) for finding in debugger.unseen_findings()]
        if story := self._why and Question(self._why).answer_by_replay(debugger.request):
            texts.append(render_story(story, report.files))
        self._output("\n\n".join([*texts, report.summary()]) + "\n")
        self._exit(report.status)

    def _exit(self, status: int) -> None:
        self._wire.event("exited", exitCode=status)
        self._wire.event("terminated")

    # Setting up.

    def on_initialize(self, arguments: Message) -> Message:
        self._first_line = int(arguments.get("linesStartAt1") is not False)
        self._first_column = int(arguments.get("columnsStartAt1") is not False)
        return CAPABILITIES

    def on_launch(self, arguments: Message) -> None:
        if self._session:
            raise UsageError("a kernel has already been launched")
        program, words = _given(arguments, "program", str), _given(arguments, "args", list, [])
        folder, words = _given(arguments, "cwd", str, "."), [str(word) for word in words]
        if any(map(_NOT_IN_A_COMMAND.search, (program, folder, *words))):
            raise UsageError("a launch cannot hold a NUL, or half of a surrogate pair")
        os.chdir(folder)
        if not os.path.exists(program):
            raise UsageError(f"there is no file {program}")
        request, self._why = self._parse(Path(os.path.abspath(program)), words)
        if self._why is not None:
            Question(self._why)  # a wrong one is refused now

        def output(text: str, is_error: bool) -> None:
            self._output(text, "stderr" if is_error else "stdout")

        self._session = Debugger(request, output, self._poll, self._breakpoints)
        self._is_plain_run = bool(arguments.get("noDebug"))
        self._stops_at_entry = bool(arguments.get("stopOnEntry")) and not self._is_plain_run
        self._start_if_ready()

    def on_configuration_done(self, arguments: Message) -> None:
        if not self._is_configured:
            self._is_configured = True
            self._start_if_ready()

    def _start_if_ready(self) -> None:
        if (debugger := self._session) and self._is_configured:
            debugger.stops_at_errors = self._stops_at_errors and not self._is_plain_run
            for number in list(self._breakpoints.by_number) if self._is_plain_run else ():
                self._breakpoints.remove(number)
            self._action = lambda: debugger.start(self._stops_at_entry)

    def on_restart(self, arguments: Message) -> None:
        self._debugger.forget_sources()
        self._start_if_ready()

    def on_set_breakpoints(self, arguments: Message) -> Message:
        file = os.path.abspath(_given(_given(arguments, "source", dict), "path", str))
        lines = [{"line": line} for line in _given(arguments, "lines", list, [])]
        return self._replace_breakpoints(file, _given(arguments, "breakpoints", list, lines))

    def on_set_function_breakpoints(self, arguments: Message) -> Message:
        return self._replace_breakpoints("", _given(arguments, "breakpoints", list))

    def _replace_breakpoints(self, file: str, wanted: list[Any]) -> Message:
        breakpoints, made = self._breakpoints, []
        for old in [each for each in breakpoints.by_number.values() if each.file == file]:
            breakpoints.remove(old.number)
        for each in wanted:
            try:
                condition = _given(each, "condition", str, "").strip()
                line = _given(each, "line", int) + 1 - self._first_line if file else 0
                added = breakpoints.add(file, line, "" if file else _given(each, "name", str), condition)
                made.append({"id": added.number, "verified": True, **({"line": each["line"]} if file else {})})
            except (UsageError, Unreadable) as error:
                made.append({"verified": False, "message": str(error)})
        return {"breakpoints": made}

    def on_set_exception_breakpoints(self, arguments: Message) -> None:
        self._stops_at_errors = "errors" in _given(arguments, "filters", list, [])
        if self._session:
            self._session.stops_at_errors = self._stops_at_errors and not self._is_plain_run

    def on_disconnect(self, arguments: Message) -> None:
        pass

    on_terminate = on_disconnect

    # Running.

    def _resume(self, arguments: Message, action: Callable[[Debugger], Halt]) -> Message:
        debugger = self._debugger
        if not debugger.halt or debugger.report:
            raise UsageError("the run is not stopped")
        if "threadId" in arguments:
            self._select(_given(arguments, "threadId", int))
        self._action = lambda: action(debugger)
        return {"allThreadsContinued": True}

    def on_continue(self, arguments: Message) -> Message:
        return self._resume(arguments, Debugger.proceed)

    def on_next(self, arguments: Message) -> None:
        self._resume(arguments, Debugger.step_over)

    def on_step_in(self, arguments: Message) -> None:
        self._resume(arguments, Debugger.step)

    def on_step_out(self, arguments: Message) -> None:
        self._resume(arguments, Debugger.step_out)

    def on_step_back(self, arguments: Message) -> None:
        self._resume(arguments, Debugger.step_back)

    def on_reverse_continue(self, arguments: Message) -> None:
        self._resume(arguments, Debugger.reverse)

    def on_pause(self, arguments: Message) -> None:
        self._debugger.is_pause_asked = not self._debugger.halt

    # Looking.

    def _cores(self) -> list[Core]:
        machine = self._session and self._session.chronicle.machine
        return machine.cores if machine else []

    def _select(self, thread: int, frame: int = 0) -> None:
        cores, debugger = self._cores(), self._debugger
        if not 0 < thread <= len(cores):
            raise UsageError(f"there is no thread {thread}")
        debugger.select(cores[thread - 1])
        debugger.frame = min(frame, max(len(debugger.calls()) - 1, 0))

    def _select_frame(self, arguments: Message) -> None:
        if arguments.get("frameId"):
            self._select(*divmod(_given(arguments, "frameId", int), FRAMES_OF_A_CORE))

    def on_threads(self, arguments: Message) -> Message:
        names = [str(core) for core in self._cores()] or ["block 0"]
        return {"threads": [{"id": number, "name": name} for number, name in enumerate(names, 1)]}

    def on_stack_trace(self, arguments: Message) -> Message:
        debugger, thread = self._debugger, _given(arguments, "threadId", int)
        self._select(thread)
        places = [
            (call.function.name + f" ({strand.thread})" * bool(strand.thread), call.location)
            for strand, call in debugger.calls()
        ]
        if not places and debugger.halt and thread == 1 and not self._stopped_core:  # the launch is over
            places = [(finding.rule, finding.location) for finding in debugger.halt.findings[:1]]
        frames = [self._frame(thread * FRAMES_OF_A_CORE + number, *place) for number, place in enumerate(places)]
        start, levels = _given(arguments, "startFrame", int, 0), _given(arguments, "levels", int, 0)
        return {"stackFrames": frames[start:][: levels or None], "totalFrames": len(frames)}

    def _frame(self, id: int, name: str, location: Location | None) -> Message:
        assert location
        frame = {"id": id, "name": name, "line": location.line - 1 + self._first_line, "column": self._first_column}
        path = os.path.abspath(location.file)
        if not os.path.isfile(path):
            return frame | {"presentationHint": "subtle"}
        return frame | {"source": {"name": os.path.basename(path), "path": path}}

    def on_scopes(self, arguments: Message) -> Message:
        self._select_frame(arguments)
        return {"scopes": self._trees.scopes(self._debugger.scope())}

    def on_variables(self, arguments: Message) -> Message:
        reference, kind = _given(arguments, "variablesReference", int), _given(arguments, "filter", str, "")
        start, count = _given(arguments, "start", int, 0), _given(arguments, "count", int, 0)
        return {"variables": self._trees.children(reference, kind, start, count)}

    def on_evaluate(self, arguments: Message) -> Message:
        self._select_frame(arguments)
        text, scope = _given(arguments, "expression", str).strip(), self._debugger.scope()
        word = text.partition(" ")[0]
        if word in CONSOLE_COMMANDS and word not in scope.names():
            lines: list[str] = []
            DebugCommands(self._debugger, lines.append, self._end).execute(text)
            return {"result": unstyle("\n".join(lines)), "variablesReference": 0}
        described = self._trees.describe(evaluate(text, scope), depth=0)
        return {"result": described.pop("value"), **described}

    def on_exception_info(self, arguments: Message) -> Message:
        halt = self._debugger.halt
        if not halt or not halt.findings:
            raise UsageError("the run is not stopped at an error")
        finding = halt.findings[0]
        details = {"message": unstyle(render(finding, self._breakpoints.files))}
        return {"exceptionId": finding.rule, "description": finding.message, "breakMode": "always", "details": details}


def _given(arguments: Any, name: str, type: type, default: Any = None) -> Any:
    value = arguments.get(name) if isinstance(arguments, dict) else None
    value = default if value is None else value
    if not isinstance(value, type):
        kinds = {str: "a string", int: "a number", list: "a list", dict: "an object"}
        raise UsageError(f"`{name}` must be {kinds[type]}")
    return value
