"""What each function of fake_headers/acl/ does. A handler receives the arguments that its ASC_SERVED lists."""

import struct
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ascinterp.findings import Finding
from ascinterp.host.graphs import Graph, GraphNode, Task
from ascinterp.host.memory import AclMemory, DeviceMemory
from ascinterp.host.pinned import PinnedMemory
from ascinterp.host.process import Process
from ascinterp.host.rewrite import HostSite
from ascinterp.host.stop import BAD_ALLOC, INVALID_DEVICE, INVALID_PARAM, Refused, Stop
from ascinterp.host.streams import HOST, StreamEvent, Streams, StreamUse
from ascinterp.host.transfers import Transfers
from ascinterp.spec.chips import Chip

Handler = TypeVar("Handler", bound=Callable[..., int | None])
HANDLERS: dict[str, Callable[..., int | None]] = {}


def serves(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


class Runtime:
    def __init__(self, process: Process, chip: Chip, report: Callable[[Finding], None], site: HostSite) -> None:
        self.process = process
        self.chip = chip
        self.report = report
        self.site = site  # of the call being served
        self.device = DeviceMemory()
        self.streams = Streams(report)
        self.pinned = PinnedMemory(process, self.streams)
        self._handles: dict[int, str] = {}  # the kind of each live one
        self._last_handle = 0xAC1000
        self._events: dict[int, StreamEvent] = {}
        self._captures: list[Graph] = []
        self._graphs: dict[int, Graph] = {}
        self._context = self._new_handle("context")
        self._device_id = 0
        self._device_users = 0  # calls of aclrtSetDevice, less those of aclrtResetDevice

    def serve(self, name: str, words: tuple[int, ...]) -> int:
        handler = HANDLERS[name]
        wanted = handler.__code__.co_argcount - 1
        try:
            return handler(self, *words[:wanted]) or 0
        except Refused as refusal:
            message = f"{name} returns an error: {refusal}"
            exemption = "" if refusal.loses_data else "refused-by-acl"
            self.report(Finding("bad-argument", "error", message, self.site.location, exemption=exemption))
            return refusal.code

    def store(self, address: int, format: str, value: Any) -> None:
        if address == 0:
            raise Refused("the pointer for its result is null")
        self.process.write(address, struct.pack("=" + format, value))

    def string(self, text: bytes) -> int:
        address = self.process.map(len(text) + 1)
        self.process.write(address, text)
        return address

    def _new_handle(self, kind: str) -> int:
        self._last_handle += 16
        self._handles[self._last_handle] = kind
        return self._last_handle

    def check_handle(self, handle: int, kind: str) -> int:
        """A null stream is the default one."""
        if self._handles.get(handle) != kind and (handle, kind) != (0, "stream"):
            raise Refused(f"the {kind} was never created, or has been destroyed")
        return handle

    def need_device(self) -> None:
        """The run goes on as if one were set, so that one fault gives one error."""
        if self._device_users == 0:
            message = f"{self.site.word} needs a device, and none is set"
            help = "call aclrtSetDevice first, and aclrtResetDevice only after the last launch"
            self.report(Finding("bad-argument", "error", message, self.site.location, help=help))
            self._device_users = 1

    # Devices and contexts

    @serves("aclInit")
    def initialise(self, configuration: int) -> None:
        """A configuration file may name a default device."""
        if configuration and self.process.read(configuration, 1) != b"\0":
            self._device_users += 1

    @serves("aclGetRecentErrMsg", "aclrtGetLastError", "aclrtPeekAtLastError")
    def succeed(self) -> None:
        """A kernel's fault ends the run, so no error is ever left to fetch."""

    @serves("aclrtSynchronizeDevice", "aclrtSynchronizeDeviceWithTimeout", "aclFinalize")
    def synchronize_device(self) -> None:
        self.streams.synchronize_all()

    @serves("aclrtResetDevice", "aclrtResetDeviceForce", "aclrtDestroyContext")
    def reset_device(self) -> None:
        self.synchronize_device()
        self._device_users = max(self._device_users - 1, 0)

    @serves("aclrtSetDevice")
    def set_device(self, device: int) -> None:
        """Any id names the one device, since programs hard-code whichever was free on their author's machine."""
        if device >= 1 << 31:
            raise Refused("the device id is negative", INVALID_DEVICE)
        self._device_id = device
        self._device_users += 1

    @serves("aclrtGetDevice")
    def get_device(self, result: int) -> None:
        self.store(result, "i", self._device_id)

    @serves("aclrtGetDeviceCount", "aclrtGetRunMode")
    def store_one(self, result: int) -> None:
        """There is one device, and the program runs on the host."""
        self.store(result, "i", 1)

    @serves("aclrtCreateContext")
    def create_context(self, result: int, device: int) -> None:
        self.set_device(device)
        self._context = self._new_handle("context")
        self.get_context(result)

    @serves("aclrtSetCurrentContext")
    def set_context(self, context: int) -> None:
        self._context = self.check_handle(context, "context")

    @serves("aclrtGetCurrentContext")
    def get_context(self, result: int) -> None:
        self.store(result, "Q", self._context)

    # Streams and events

    @serves("aclrtCreateStream", "aclrtCreateStreamWithConfig")
    def create_stream(self, result: int) -> None:
        self.need_device()
        self.store(result, "Q", self._new_handle("stream"))

    @serves("aclrtSynchronizeStream", "aclrtSynchronizeStreamWithTimeout")
    def synchronize_stream(self, stream: int) -> None:
        if self._capture_of(self.check_handle(stream, "stream")):
            raise Refused("the stream is being captured")
        self.streams.synchronize(stream)

    @serves("aclrtDestroyStream", "aclrtDestroyStreamForce")
    def destroy_stream(self, stream: int) -> None:
        self.synchronize_stream(stream)
        self._handles.pop(stream, None)

    @serves("aclrtStreamQuery")
    def query_stream(self, stream: int, result: int) -> None:
        self.synchronize_stream(stream)
        self.store(result, "i", 0)

    @serves("aclrtCreateEvent", "aclrtCreateEventWithFlag", "aclrtCreateEventExWithFlag")
    def create_event(self, result: int) -> None:
        self.need_device()
        self.store(result, "Q", self._new_handle("event"))

    @serves("aclrtDestroyEvent")
    def destroy_event(self, event: int) -> None:
        self.reset_event(event, 0)
        del self._handles[event]

    @serves("aclrtRecordEvent")
    def record_event(self, event: int, stream: int) -> None:
        self.check_handle(event, "event")
        if graph := self._capture_of(self.check_handle(stream, "stream")):
            graph.record(self.site, stream, event, self.streams)
        else:
            self._events[event] = self.streams.record(stream)

    @serves("aclrtResetEvent")
    def reset_event(self, event: int, stream: int) -> None:
        self.check_handle(stream, "stream")
        self._events.pop(self.check_handle(event, "event"), None)

    @serves("aclrtStreamWaitEvent")
    def wait_event(self, stream: int, event: int) -> None:
        self.check_handle(stream, "stream")
        if graph := next((graph for graph in self._captures if event in graph.events), None):
            graph.wait(self.site, stream, event, self.streams)
        elif self.check_handle(event, "event") in self._events:
            self.streams.wait(stream, self._events[event])
        else:
            message = "waiting for an event that is yet to be recorded is not modelled: work runs as it is issued"
            raise Stop("unsupported", message, self.site.location)

    @serves("aclrtSynchronizeEvent", "aclrtSynchronizeEventWithTimeout")
    def synchronize_event(self, event: int) -> None:
        if self.check_handle(event, "event") in self._events:
            self.streams.wait(HOST, self._events[event])

    @serves("aclrtQueryEventStatus")
    def query_event(self, event: int, result: int) -> None:
        self.synchronize_event(event)
        self.store(result, "i", event in self._events)

    @serves("aclrtEventElapsedTime")
    def elapsed_time(self, result: int, start: int, end: int) -> None:
        if start not in self._events or end not in self._events:
            raise Refused("both events must have been recorded")
        self.store(result, "f", 1000 * (self._events[end].seconds - self._events[start].seconds))

    # Memory

    @serves("aclrtMalloc", "aclrtMallocAlign32", "aclrtMallocCached")
    def malloc(self, result: int, size: int) -> None:
        if size == 0:
            raise Refused("the size is 0")
        self.need_device()
        self.streams.note_allocation()
        self.store(result, "Q", self.device.allocate(size, self.site).base)

    @serves("aclrtMallocHost")
    def malloc_host(self, result: int, size: int) -> None:
        if size == 0:
            raise Refused("the size is 0")
        address = self.process.map(size, poisoned=True)
        if address == 0:
            raise Refused(f"the host cannot spare {size:,} bytes", BAD_ALLOC)
        self.pinned.live[address] = AclMemory(address, size, self.site)
        self.store(result, "Q", address)

    @serves("aclrtFree")
    def free(self, address: int) -> int:
        if address == 0:
            return INVALID_PARAM  # no finding: clean-up code commonly frees what it never allocated
        block = self.device.find(address)
        if block is None or block.base != address:
            raise Refused("the pointer did not come from aclrtMalloc")
        block.check(address, 0, "free", self.site)
        self.streams.issue(HOST, [StreamUse(block, 0, block.size, writes=True)], self.site)
        self.device.free(block, self.site)
        return 0

    @serves("aclrtFreeHost")
    def free_host(self, address: int) -> int:
        if address == 0:
            return INVALID_PARAM
        if address not in self.pinned.live:
            raise Refused("the pointer did not come from aclrtMallocHost, or has been freed")
        block = self.pinned.live.pop(address)
        self.streams.issue(HOST, [StreamUse(block, 0, block.size, writes=True)], self.site)
        self.pinned.open(block)
        self.process.unmap(address, block.size)
        return 0

    @serves("aclrtMemcpy")
    def copy(self, target: int, room: int, source: int, size: int) -> None:
        self._transfers().copy(target, room, source, size, HOST)

    @serves("aclrtMemcpyAsync")
    def copy_async(self, target: int, room: int, source: int, size: int, stream: int) -> None:
        self.enqueue(stream, partial(self._transfers().copy, target, room, source, size))

    @serves("aclrtMemcpy2d")
    def copy_rows(self, target: int, pitch: int, source: int, step: int, width: int, rows: int) -> None:
        self._transfers().copy_rows(target, pitch, source, step, width, rows, HOST)

    @serves("aclrtMemcpy2dAsync")
    def copy_rows_async(
        self, target: int, pitch: int, source: int, step: int, width: int, rows: int, stream: int
    ) -> None:
        self.enqueue(stream, partial(self._transfers().copy_rows, target, pitch, source, step, width, rows))

    @serves("aclrtMemset")
    def fill(self, target: int, room: int, value: int, size: int) -> None:
        self._transfers().fill(target, room, value, size, HOST)

    @serves("aclrtMemsetAsync")
    def fill_async(self, target: int, room: int, value: int, size: int, stream: int) -> None:
        self.enqueue(stream, partial(self._transfers().fill, target, room, value, size))

    def _transfers(self) -> Transfers:
        return Transfers(self.process, self.device, self.pinned, self.streams, self.site)

    # Graphs

    @serves("aclmdlRICaptureBegin")
    def begin_capture(self, stream: int) -> None:
        if self._capture_of(self.check_handle(stream, "stream")):
            raise Refused("the stream is already being captured")
        self._captures.append(Graph(stream, {stream}))

    @serves("aclmdlRICaptureEnd")
    def end_capture(self, stream: int, result: int) -> None:
        graph = self._capture_of(stream)
        if graph is None or graph.origin != stream:
            raise Refused("no capture began on this stream")
        self._captures.remove(graph)
        handle = self._new_handle("graph")
        self._graphs[handle] = graph
        self.store(result, "Q", handle)

    @serves("aclmdlRIExecuteAsync")
    def replay(self, graph: int, stream: int) -> None:
        self.enqueue(stream, partial(self._replay, self._graphs[self.check_handle(graph, "graph")]))

    def _replay(self, graph: Graph, stream: int) -> None:
        """Each other stream of the capture becomes a branch, which ends before the graph does."""
        branches = {other: -other for other in graph.streams} | {graph.origin: stream}
        for branch in branches.values():
            self.streams.wait(branch, self.streams.record(stream))
        for node in graph.nodes:
            self.site = node.site
            node.task(branches[node.stream])
        for branch in branches.values():
            self.streams.wait(stream, self.streams.record(branch))

    @serves("aclmdlRIDestroy")
    def destroy_graph(self, graph: int) -> None:
        del self._graphs[self.check_handle(graph, "graph")], self._handles[graph]

    @serves("aclmdlRIDebugJsonPrint")
    def describe_graph(self, graph: int, result: int) -> None:
        self.store(result, "Q", self.string(self._graphs[self.check_handle(graph, "graph")].describe().encode()))

    def _capture_of(self, stream: int) -> Graph | None:
        return next((graph for graph in self._captures if stream in graph.streams), None)

    def enqueue(self, stream: int, task: Task) -> None:
        """Do a stream's work now, unless the stream is being captured."""
        if graph := self._capture_of(self.check_handle(stream, "stream")):
            graph.nodes.append(GraphNode(self.site, stream, task))
        else:
            task(stream)
