"""The debugger's commands. Each method named `do_...` is one, and its docstring is its line in the help."""

import re
from collections.abc import Callable, Iterable

from ascinterp.colours import style
from ascinterp.debug import views
from ascinterp.debug.asking import why
from ascinterp.debug.debugger import Debugger, Halt
from ascinterp.debug.evaluation import evaluate
from ascinterp.debug.values import Inspected, ObjectValue, safe_text
from ascinterp.errors import UsageError
from ascinterp.findings.text import printable
from ascinterp.findings.text import render as render_finding
from ascinterp.golden.syntax import quote
from ascinterp.inspection.variables import Unreadable
from ascinterp.machine.core import Core
from ascinterp.suggest import suggest
from ascinterp.why.text import render

SHORT_NAMES = {"b": "break", "r": "run", "c": "continue", "n": "next", "s": "step", "p": "print", "q": "quit"}
SHORT_NAMES |= {"bt": "backtrace", "where": "backtrace", "l": "list", "d": "delete", "f": "frame", "h": "help"}
SHORT_NAMES |= {"exit": "quit"}
LINES_AROUND = 5
WIDEST_VALUE = 110  # a wider struct takes a line for each member
_IF = re.compile(r"(?:^|\s)if\b")
_LINE = re.compile(r"(?:(?P<file>.+):)?(?P<line>\d{1,9})")
_FUNCTION = re.compile(r"[^\W\d][\w:<>, ]*")


class Quit(Exception):
    pass


class DebugCommands:
    def __init__(self, debugger: Debugger, write: Callable[[str], None], on_end: Callable[[], None]) -> None:
        self.debugger, self._write, self._on_end = debugger, write, on_end

    def names(self) -> list[str]:
        return [name.removeprefix("do_") for name in vars(DebugCommands) if name.startswith("do_")]

    def execute(self, line: str) -> None:
        """Raises UsageError for a command that cannot be carried out."""
        word, _, rest = line.strip().replace("\t", " ").partition(" ")
        if not word or word.startswith("#"):
            return
        name = self._full_name(word)
        method = getattr(self, f"do_{name}")
        if rest.strip() and method.__code__.co_argcount == 1:
            raise UsageError(f"`{name}` takes no argument")
        try:
            method(*[rest.strip()][: method.__code__.co_argcount - 1])
        except Unreadable as error:
            raise UsageError(str(error)) from None

    def _full_name(self, word: str) -> str:
        name = SHORT_NAMES.get(word, word)
        if name not in self.names():
            advice = suggest(word, self.names()) or "; `help` lists them"
            raise UsageError(f"there is no command {quote(word)}{advice}")
        return name

    def _lines(self, lines: Iterable[str], otherwise: str = "") -> None:
        self._write(printable("\n".join(lines)) or otherwise)

    def _core(self) -> Core:
        self.debugger.scope()
        if not self.debugger.core:
            raise UsageError("the launch is over; try `back`")
        return self.debugger.core

    def _show(self, halt: Halt) -> None:
        debugger = self.debugger
        if halt.reason == "end":
            unplaced = (each for each in debugger.breakpoints.by_number.values() if not each.has_code)
            for each in unplaced if debugger.chronicle.machine else ():
                self._lines([f"{each} is in no function that ran"])
            self._on_end()
            return
        for finding in halt.findings:
            self._write(render_finding(finding, debugger.breakpoints.files) + "\n")
        if halt.remark:
            self._lines([halt.remark])
        numbers = ", ".join(str(each.number) for each in halt.breakpoints)
        reasons = {"breakpoint": f"breakpoint {numbers}".rstrip(), "error": "stopped", "pause": "paused"}
        self._show_place(reasons.get(halt.reason, ""))

    def _show_place(self, reason: str = "") -> None:
        debugger = self.debugger
        heading = style(f"{reason}: ", bold=True) * bool(reason)
        if calls := debugger.calls():
            strand, call = calls[debugger.frame]
            assert call.location
            self._write(heading + printable(f"{strand}, in {views.call_text(call)}"))
            self._write(views.listing(debugger.breakpoints.files, call.location, 0))
        elif core := debugger.core:
            advice = "; `step` runs until it does" * (not core.returned)
            self._write(f"{heading}{core} {views.core_state(debugger, core)}{advice}")
        else:
            self._write(f"{heading}the launch is over; `print` and `why` can still name its arrays")

    # Running.

    def do_break(self, words: str) -> None:
        """[FILE:]LINE [if EXPRESSION]: stop before that line, or at a FUNCTION or SDK call. Alone, it lists them."""
        breakpoints = self.debugger.breakpoints
        if not words:
            self._lines(map(str, breakpoints.by_number.values()), "there are no breakpoints")
            return
        place, *rest = (part.strip() for part in _IF.split(words, maxsplit=1))
        condition = "".join(rest)
        if rest and not condition:
            raise UsageError("`if` needs an expression")
        if at := _LINE.fullmatch(place):
            file = (at["file"] or "").strip("'\"")
            made = breakpoints.add(file, int(at["line"]), condition=condition)
        elif _FUNCTION.fullmatch(place):
            made = breakpoints.add(function=place, condition=condition)
        else:
            raise UsageError(f"`break` takes [FILE:]LINE or a function's name, not {quote(place)}")
        self._lines([str(made)])

    def do_delete(self, words: str) -> None:
        """[N]: remove that breakpoint, or all."""
        breakpoints = self.debugger.breakpoints
        for number in [_number(words)] if words else list(breakpoints.by_number):
            breakpoints.remove(number)

    def do_run(self) -> None:
        """: start from the beginning."""
        self.debugger.forget_sources()
        self._show(self.debugger.start())

    def do_continue(self) -> None:
        """: go on to the next breakpoint or error."""
        self._show(self.debugger.proceed())

    def do_next(self) -> None:
        """: go to the next line of this function."""
        self._show(self.debugger.step_over())

    def do_step(self) -> None:
        """: go to the next line, into a function, a vector function or threads."""
        self._show(self.debugger.step())

    def do_finish(self) -> None:
        """: go on until this function returns."""
        self._show(self.debugger.step_out())

    def do_back(self) -> None:
        """: go back one line, by running again."""
        self._show(self.debugger.step_back())

    def do_reverse(self) -> None:
        """: go back to the last breakpoint that was passed."""
        self._show(self.debugger.reverse())

    # Looking.

    def do_print(self, words: str) -> None:
        """EXPRESSION: show a value, such as `tiling.total`, `xLocal[8:16]` or `i * 64 < n`."""
        if not words:
            raise UsageError("`print` takes an expression")
        self._lines(_described(words, evaluate(words, self.debugger.scope())))

    def do_locals(self) -> None:
        """: show the variables of this function."""
        lines = (f"{name} = {safe_text(lambda v=value: v.text(1))}" for name, value in self.debugger.scope().locals())
        self._lines(lines, "there are no variables here")

    def do_why(self, words: str) -> None:
        """ELEMENT: follow an element, a lane or a variable back to the inputs."""
        if not words:
            raise UsageError("`why` takes an element, such as y[17]")
        self._write(render(why(self.debugger, words), self.debugger.breakpoints.files))

    def do_list(self) -> None:
        """: show the source around this line."""
        location = (call := self.debugger.scope().call) and call.location
        if not location:
            raise UsageError("no function is running here")
        self._write(views.listing(self.debugger.breakpoints.files, location, LINES_AROUND))

    def do_backtrace(self) -> None:
        """: show the calls that led here."""
        core = self._core()
        self._lines(views.backtrace(self.debugger), f"{core} {views.core_state(self.debugger, core)}")

    def do_frame(self, words: str) -> None:
        """N: look at that call of the backtrace."""
        self._core()
        if (number := _number(words)) >= len(self.debugger.calls()):
            raise UsageError(f"there is no frame {number}")
        self.debugger.frame = number
        self._show_place()

    def do_core(self, words: str) -> None:
        """N: look at that core, and step it from now on. Alone, it lists them."""
        cores = self.debugger.scope().machine.cores
        if not words:
            self._lines(views.cores(self.debugger, cores))
        elif (number := _number(words)) < len(cores):
            self.debugger.select(cores[number])
            self._show_place()
        else:
            raise UsageError(f"there is no core {number}; they are numbered from 0 to {len(cores) - 1}")

    def do_thread(self, words: str) -> None:
        """N: look at that SIMT thread of this core, and step it from now on. Alone, it says where they are."""
        core, debugger = self._core(), self.debugger
        threads = {
            each.place[1]: each for each in debugger.chronicle.strands(core).values() if each.place and each.task
        }
        if not words:
            self._lines(views.threads(threads), f"{core} is running no threads")
        elif strand := threads.get(_number(words)):
            debugger.select(core, strand.thread)
            self._show_place()
        else:
            raise UsageError(
                f"thread {words} has not started, or has ended; try `break LINE if threadIdx.x == {words}`"
            )

    def do_pipes(self) -> None:
        """: show what each pipe of this core waits for and has queued, and the flags that are set."""
        core = self._core()
        self._lines([*views.pipes(core), *(f"{name}: {state}" for name, state in views.flags(core))])

    def do_ub(self) -> None:
        """: show the buffers in this core's UB, or in a cube core's memories."""
        self._lines([views.memories(self._core())])

    def do_help(self, words: str) -> None:
        """[COMMAND]: list the commands, or describe that one."""
        for name in [self._full_name(words)] if words else self.names():
            arguments, _, purpose = (getattr(self, f"do_{name}").__doc__ or "").rpartition(": ")
            self._write(style(f"{name} {arguments}".ljust(36), bold=True) + purpose)

    def do_quit(self) -> None:
        """: leave."""
        raise Quit


def _number(words: str) -> int:
    if not words.isdecimal() or len(words) > 9:
        raise UsageError(f"expected a number, not {quote(words)}" if words else "expected a number")
    return int(words)


def _described(name: str, value: Inspected) -> list[str]:
    text = value.text()
    if len(text) <= WIDEST_VALUE or not isinstance(value, ObjectValue) or not value.names():
        return [f"{name} = {text}"]
    return [f"{name} = {{", *(f"  {member} = {each.text(1)}" for member, each in value.fields()), "}"]
