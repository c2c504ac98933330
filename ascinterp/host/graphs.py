"""Captured graphs: work that streams record instead of running, to be replayed later."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from ascinterp.host.rewrite import Site

Task = Callable[[int], object]  # does its work on the stream that it is given


@dataclass
class Graph:
    """Tasks are replayed in the order of their capture, which every wait between its streams agrees with."""

    origin: int
    streams: set[int]  # the origin, and the streams that have waited for one of `events`
    events: set[int] = field(default_factory=set)
    tasks: list[tuple[Site, Task]] = field(default_factory=list)

    def describe(self) -> str:
        return json.dumps([{"name": site.word, "file": site.file, "line": site.line} for site, _ in self.tasks])
