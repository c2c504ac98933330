"""Phrases that several checks use."""

from collections.abc import Sequence
from os.path import basename

from ascinterp.machine.core import Core
from ascinterp.machine.maps import span
from ascinterp.machine.memory import Memory
from ascinterp.machine.stack import Stack, describe_calls, users_call

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def ordinal(number: int) -> str:
    if number <= len(_ORDINALS):
        return _ORDINALS[number - 1]
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{suffix}"


def context(core: Core, stack: Stack, issued_at: Stack, visit: int) -> str:
    """Such as "block 0, second time through this line". Inside a vector function, calls are counted."""
    is_counted = visit > 1 and not stack[0].is_in_library  # a library's line may run often in one of the user's calls
    times = f"{ordinal(visit)} {'time through this line' if stack is issued_at else 'call'}" if is_counted else ""
    return ", ".join(filter(None, (str(core), times, describe_calls(stack))))


def line(stack: Stack, seen_from: Stack) -> str:
    """Such as "line 41", or "copy.h:12" when it is in another file."""
    location = users_call(stack)[0].location
    if location.file == users_call(seen_from)[0].location.file:
        return f"line {location.line}"
    return f"{basename(location.file)}:{location.line}"


def place(memory: Memory, low: int, high: int) -> str:
    if memory.kind == "GM":
        return f"bytes {low:,}..{high:,} of `{memory.whole.name}`"
    return f"{memory.kind} {span(low, high)}"


def some_cores(cores: Sequence[Core]) -> str:
    names = [str(core) for core in cores[:3]] + [f"{len(cores) - 3} more"] * (len(cores) > 3)
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
