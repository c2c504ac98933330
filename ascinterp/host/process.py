"""The running program: its output, its requests and its memory. fake_headers/host/link.cpp is the other end."""

import codecs
import os
import selectors
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ascinterp.children import child
from ascinterp.errors import UsageError
from ascinterp.host.printed import PrintedVerdict

_REQUEST = struct.Struct("=40sq8Q")
_COMMAND = struct.Struct("=4Q")


class _Command(IntEnum):
    RETURN = 0
    READ = 1
    WRITE = 2
    MAP = 3
    UNMAP = 4
    PROTECT = 5


class HostRequest(NamedTuple):
    name: str
    site: int  # -1 where the call was made through a pointer
    words: tuple[int, ...]


class Ended(Exception):
    """The program has closed its end."""


class Silent(Exception):
    """The program has made no request for longer than it may."""


class Surroundings(NamedTuple):
    """By default, ours."""

    folder: Path | None = None
    environment: Mapping[str, str] = {}  # added to ours
    complain: Callable[[str], object] | None = None  # gets its standard error
    most_seconds: float | None = None  # between two requests


class Process:
    def __init__(
        self,
        executable: Path,
        arguments: Sequence[str],
        print: Callable[[str], object],
        surroundings: Surroundings | None = None,
    ) -> None:
        folder, environment, complain, self._most_seconds = surroundings or Surroundings()
        self.verdict = PrintedVerdict()
        self._cleanup = ExitStack()
        self._link, their_link = socket.socketpair()
        self._cleanup.enter_context(self._link)
        self._crash_report, their_report = socket.socketpair()
        self._cleanup.enter_context(self._crash_report).setblocking(False)
        with their_link, their_report:
            shared = their_link.fileno(), their_report.fileno()
            try:
                started = child(
                    [executable, *arguments],
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=shared,
                    cwd=folder,
                    env={**os.environ, **environment, "ASCINTERP_LINK": "{} {}".format(*shared)},
                )
                self._child = self._cleanup.enter_context(started)
            except OSError as error:
                self._cleanup.close()
                message = f"cannot start {executable}: {error.strerror}; choose another folder with --build-dir"
                raise UsageError(message) from None

        self._selector = self._cleanup.enter_context(selectors.DefaultSelector())
        self._selector.register(self._link, selectors.EVENT_READ)
        for stream, write in ((self._child.stdout, print), (self._child.stderr, complain or sys.stderr.write)):
            assert stream is not None
            decoder = codecs.getincrementaldecoder("utf-8")("replace")
            self._selector.register(stream, selectors.EVENT_READ, (decoder, write))

    def close(self) -> None:
        self._cleanup.close()

    def next_request(self) -> HostRequest:
        """Wait for a request. Whatever the program printed before making it is passed on first."""
        start, most = time.monotonic(), self._most_seconds
        while not self._relay(most):
            if most is not None and time.monotonic() - start >= most:
                raise Silent(f"the host code ran for more than {most:g} seconds without a call to ascinterp")
        self._relay(0)
        message = bytearray(_REQUEST.size)
        self._receive(memoryview(message))
        name, site, *words = _REQUEST.unpack(message)
        return HostRequest(name.rstrip(b"\0").decode(errors="replace"), site, tuple(words))

    def wait(self) -> tuple[int, str]:
        """After `Ended`: the exit status, and what the program wrote about its crash if it had one."""
        self._selector.unregister(self._link)
        # Not until the pipes close, since a process that the program started may hold them open.
        while self._selector.get_map() and self._child.poll() is None:
            self._relay(0.05)
        self._relay(0)
        status = self._child.wait()
        try:
            return status, self._crash_report.recv(1 << 16).decode(errors="replace")
        except BlockingIOError:
            return status, ""

    def _relay(self, timeout: float | None) -> bool:
        """Pass on the output that is waiting, a whole pipe's worth. True if the link has something to read."""
        asked = False
        for key, _ in self._selector.select(timeout):
            if key.data is None:
                asked = True
                continue
            decoder, write = key.data
            data = os.read(key.fd, 1 << 20)
            self.verdict.read(key.fd, data)
            if text := decoder.decode(data, final=not data):
                write(text)
                sys.stdout.flush()  # it may be a prompt
            if not data:
                self._selector.unregister(key.fileobj)
        return asked

    def reply(self, value: int) -> None:
        self._command(_Command.RETURN, 0, value)

    def read_into(self, address: int, target: memoryview) -> None:
        self._command(_Command.READ, address, target.nbytes)
        self._receive(target)

    def read(self, address: int, size: int) -> bytes:
        data = bytearray(size)
        self.read_into(address, memoryview(data))
        return bytes(data)

    def write(self, address: int, data: bytes | memoryview) -> None:
        self._command(_Command.WRITE, address, len(data))
        self._send(data)
        # An empty mapping is refused, but the answer shows that the write did not crash the program.
        self.map(0)

    def map(self, size: int, poisoned: bool = False) -> int:
        """The address of new memory in the program, zeroed by default; 0 if there is none to be had."""
        self._command(_Command.MAP, 0, size, poisoned)
        address = bytearray(8)
        self._receive(memoryview(address))
        return int.from_bytes(address, sys.byteorder)

    def unmap(self, address: int, size: int) -> None:
        self._command(_Command.UNMAP, address, size)

    def protect(self, address: int, size: int, access: int) -> None:
        self._command(_Command.PROTECT, address, size, access)

    def _command(self, command: _Command, address: int, size: int, option: int = 0) -> None:
        self._send(_COMMAND.pack(command, address % 2**64, size, option))

    def _send(self, data: bytes | memoryview) -> None:
        try:
            self._link.sendall(data)
        except ConnectionError:
            raise Ended from None

    def _receive(self, target: memoryview) -> None:
        while target.nbytes:
            try:
                count = self._link.recv_into(target)
            except ConnectionError:
                count = 0
            if count == 0:
                raise Ended
            target = target[count:]
