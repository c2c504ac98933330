"""Captured graphs: work that streams record instead of running, to be replayed later."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ascinterp.host.rewrite import HostSite
from ascinterp.host.streams import StreamEvent, Streams

Task = Callable[[int], object]  # does its work on the stream that it is given


class GraphNode(NamedTuple):
    site: HostSite
    stream: int  # that it was captured on
    task: Task
    is_work: bool = True  # otherwise it records an event, or waits for one


@dataclass
class Graph:
    """Nodes are replayed in the order of their capture, which every wait between its streams agrees with."""

    origin: int
    streams: set[int]  # the origin, and the streams that have waited for one of `events`
    events: dict[int, StreamEvent | None] = field(default_factory=dict)  # as the latest replay recorded them
    nodes: list[GraphNode] = field(default_factory=list)

    def record(self, site: HostSite, stream: int, event: int, streams: Streams) -> None:
        def record(replayed_on: int) -> None:
            self.events[event] = streams.record(replayed_on)

        self.events[event] = None
        self.nodes.append(GraphNode(site, stream, record, is_work=False))

    def wait(self, site: HostSite, stream: int, event: int, streams: Streams) -> None:
        def wait(replayed_on: int) -> None:
            if recorded := self.events[event]:
                streams.wait(replayed_on, recorded)

        self.streams.add(stream)
        self.nodes.append(GraphNode(site, stream, wait, is_work=False))

    def describe(self) -> str:
        sites = [node.site for node in self.nodes if node.is_work]
        return json.dumps([{"name": site.word, "file": site.file, "line": site.line} for site in sites])
