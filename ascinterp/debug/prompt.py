"""Commands from a terminal, with line editing, history and completion."""

from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter

from ascinterp.debug.commands import SHORT_NAMES, DebugCommands
from ascinterp.errors import UsageError
from ascinterp.inspection.variables import Unreadable

REPEATED = ("continue", "next", "step", "back")  # by an empty line


def typed_lines(commands: DebugCommands) -> Iterator[str]:
    def words() -> list[str]:
        if " " not in prompt.default_buffer.document.text_before_cursor.lstrip():
            return commands.names()
        with suppress(UsageError, Unreadable):
            return sorted(commands.debugger.scope().names())
        return []

    prompt: PromptSession[str] = PromptSession(
        "(ascinterp) ", completer=WordCompleter(words), complete_while_typing=False
    )
    last = ""
    while True:
        try:
            line = prompt.prompt().strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        last = line or (last if SHORT_NAMES.get(last, last) in REPEATED else "")
        yield last
