"""The messages of the Debug Adapter Protocol, on two byte streams."""

import json
import threading
from collections import deque
from contextlib import suppress
from itertools import count
from typing import IO, Any

Message = dict[str, Any]

MOST_BYTES = 16 << 20  # in one message
MOST_HEADER_BYTES = 1024


class Wire:
    """A thread reads, so that a request can arrive while the kernel runs."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.waiting: deque[Message] = deque()  # requests that have arrived; the end of input is a `disconnect`
        self.complaint = ""  # why the input could not be read to its end
        self._incoming, self._outgoing = incoming, outgoing
        self._arrived = threading.Event()
        self._numbers = count(1)
        threading.Thread(target=self._read_all, daemon=True).start()

    def _read_all(self) -> None:
        try:
            while (message := self._read()) is not None:
                if isinstance(message, dict) and message.get("type") == "request":
                    self._add(message)
        except (ValueError, RecursionError, OSError) as error:
            self.complaint = f"this is not the Debug Adapter Protocol: {error}"
        self._add({"command": "disconnect"})

    def _add(self, message: Message) -> None:
        self.waiting.append(message)
        self._arrived.set()

    def _read(self) -> Any:
        length = None
        while (line := self._incoming.readline(MOST_HEADER_BYTES)).strip() or (line and length is None):
            name, colon, value = line.partition(b":")
            if line.strip() and not colon:
                raise ValueError("expected a header, such as Content-Length")
            if name.strip().lower() == b"content-length":
                length = int(value)
        if length is None:
            return None
        if not 0 <= length <= MOST_BYTES:
            raise ValueError(f"a message may have {MOST_BYTES >> 20} MiB")
        return json.loads(self._incoming.read(length)) or {}

    def next_request(self) -> Message:
        while not self.waiting:
            self._arrived.wait()
            self._arrived.clear()
        return self.waiting.popleft()

    def respond(self, request: Message, body: Message | None = None, error: str = "") -> None:
        if "seq" in request:
            outcome = (
                {"message": error, "body": {"error": {"id": 1, "format": error}}} if error else {"body": body or {}}
            )
            about = {"request_seq": request["seq"], "command": request.get("command"), "success": not error}
            self._send({"type": "response", **about, **outcome})

    def event(self, name: str, **body: Any) -> None:
        self._send({"type": "event", "event": name, "body": body})

    def _send(self, message: Message) -> None:
        data = json.dumps({"seq": next(self._numbers), **message}).encode()
        with suppress(BrokenPipeError):  # the editor has gone, and the end of its input will follow
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%b" % (len(data), data))
            self._outgoing.flush()
