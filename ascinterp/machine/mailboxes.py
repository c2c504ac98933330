"""A library's cores pass messages through memory that they poll, with no flag. Reading a message orders its two cores.

A mailbox is a cache line of GM that library code cleans, or the SSBUF. The user's own loops are put on trial (see
polling.py), but a library is trusted to wait properly: its scalar accesses to a mailbox are in no history, and a load
learns all that the writer knew when it wrote. It learns no more: a copy that the sender did not await still races.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ascinterp.machine.clocks import Signal
from ascinterp.machine.memory import Memory
from ascinterp.machine.region import Region
from ascinterp.machine.stack import RunSite, ServedCall, Stack, is_served
from ascinterp.spec.chips import CACHE_LINE_BYTES, SSBUF_BYTES

if TYPE_CHECKING:
    from ascinterp.machine.core import Core
    from ascinterp.machine.pipe import Pipe

LARGEST_MESSAGE = 256  # bytes of one copy
WORD_BYTES = 4
# On the chip it is 0. But Matmul tests a pointer that it has read through, which the compiler knows to be no null.
SSBUF_BASE = 1 << 28
IDLE_LOOKS = 3  # by one line at one word, after which the core lets the others run
FUTILE_LOOKS = 64  # and after which only another core's write can end its wait

MailWord = tuple[Memory, int]


class MailWrite:
    """One write to a mailbox."""

    __slots__ = ("program_order", "readers", "signal")

    def __init__(self, pipe: Pipe) -> None:
        self.signal: Signal = pipe.signal_of_write()
        self.program_order = pipe.program_order
        self.readers = {pipe.core}


class MailReader:
    """What a core has looked at since it last did anything else."""

    def __init__(self, core: Core) -> None:
        self.looks: Counter[tuple[RunSite, MailWord]] = Counter()
        self.work = 0  # operations that its other pipes had been given by then


class Errands(deque[tuple[int, Callable[[], None]]]):
    """What a core has left for the next reader of its messages to do, each with its place in program order."""

    def __init__(self, core: Core) -> None:
        super().__init__()


class Mailboxes:
    def __init__(self) -> None:
        self.memories: set[Memory] = set()  # those that hold any
        self._lines: set[tuple[Memory, int]] = set()
        self._posts: dict[MailWord, MailWrite] = {}  # the latest
        self._served: list[ServedCall] = []
        self._ssbufs: dict[int, Memory] = {}  # by block

    def ssbuf(self, block: int) -> Memory:
        if block not in self._ssbufs:
            made = Memory("SSBUF", np.zeros(SSBUF_BYTES, np.uint8), "SSBUF", SSBUF_BASE, unwritten=True, owner=None)
            self._ssbufs[block] = made
            self.memories.add(made)
        return self._ssbufs[block]

    def note_clean(self, core: Core, line: tuple[Memory, int]) -> None:
        if core.stack[0].is_in_library:
            self._lines.add(line)
            self.memories.add(line[0])

    def takes(self, pipe: Pipe, region: Region, mode: str) -> bool:
        """For an access to one of `memories`. Gives whether it is dealt with."""
        memory = region.buffer.memory
        if memory.kind == "SSBUF":
            pipe.access_path = ""  # it has no cache
        if not pipe.core.stack[0].is_in_library or mode == "atomic":
            return False
        if pipe.index:
            if mode == "write" and region.high - region.low <= LARGEST_MESSAGE:
                self._post(pipe, region)
            return False
        if mode == "write":
            self._post(pipe, region)  # its line may be cleaned only afterwards
            pipe.core.state(MailReader).looks.clear()
        if memory.kind == "GM" and (memory, region.low // CACHE_LINE_BYTES) not in self._lines:
            return False
        if mode == "read":
            self._look(pipe, (memory, region.low // WORD_BYTES))
        return True

    def _post(self, pipe: Pipe, region: Region) -> None:
        memory, post = region.buffer.memory, MailWrite(pipe)
        for number in range(region.low // WORD_BYTES, (region.high - 1) // WORD_BYTES + 1):
            self._posts[memory, number] = post

    def _look(self, pipe: Pipe, word: MailWord) -> None:
        core = pipe.core
        reader = core.state(MailReader)
        work = core.issued - pipe.count
        if work > reader.work:
            reader.looks.clear()
        reader.work = work
        look = core.stack[0], word
        reader.looks[look] += 1
        if reader.looks[look] >= IDLE_LOOKS:
            self._wait(core, reader, is_futile=reader.looks[look] >= FUTILE_LOOKS)
        post = self._posts.get(word)
        if post and core not in post.readers:
            post.readers.add(core)
            errands = post.signal.pipe.core.state(Errands)
            while errands and errands[0][0] < post.program_order:
                errands.popleft()[1]()
            pipe.order_after(post.signal)
            reader.looks.clear()
        if post and core.kind == "cube" and post.signal.pipe.core is not core:
            self._note_served(core.stack[1], post)

    def _note_served(self, frame: Stack | None, post: MailWrite) -> None:
        """The functions that are reading a message are at work on it."""
        while frame and frame[0].is_in_library and not is_served(frame):
            self._served.append(ServedCall(frame, post.signal.stack))
            frame = frame[1]

    def _wait(self, core: Core, reader: MailReader, is_futile: bool) -> None:
        words = {word for _, word in reader.looks}

        def has_mail() -> bool:
            return any(core not in post.readers for word in words if (post := self._posts.get(word)))

        if has_mail():
            return
        if is_futile:
            core.wait_until(has_mail)
        else:
            core.machine.scheduler.suspend_for_now(core, has_mail)


def ssbuf_of(core: Core) -> Memory:
    return core.machine.history.mailboxes.ssbuf(core.block)
