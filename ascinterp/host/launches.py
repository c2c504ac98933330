"""Interprets a launch that the program asked for, on the program's device memory."""

import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ascinterp import ir
from ascinterp.errors import UsageError
from ascinterp.findings import Finding, Related
from ascinterp.frontend import Source
from ascinterp.host.memory import Block
from ascinterp.host.rewrite import TAG
from ascinterp.host.runtime import Runtime
from ascinterp.host.stop import Halted, Refused, Stop
from ascinterp.host.streams import Access
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings
from ascinterp.machine.memory import Memory
from ascinterp.machine.pipe import Pipe
from ascinterp.machine.region import Region

MAX_BLOCKS = 65535

# How the demangler spells what the device parse knows by another name.
_RESPELLED = {
    "ascinterp::Float16<10>": "half",
    "ascinterp::Float16<7>": "bfloat16_t",
    "(anonymous namespace)::": "",
}


def kernel_name(tag: str) -> str:
    """From a demangled local type, such as `ns::add<float, 8u>(float*)::tag`, to `ns::add<float, 8u>`."""
    name = tag.removesuffix(f"::{TAG}").removeprefix("void ")
    for theirs, ours in _RESPELLED.items():
        name = name.replace(theirs, ours)
    depth = 0
    for bracket in reversed(list(re.finditer(r"[()]", name)) if name.endswith(")") else []):
        depth += 1 if bracket[0] == ")" else -1
        if depth == 0:
            name = name[: bracket.start()]
            break
    return name.replace(" >", ">")


class Launcher:
    def __init__(
        self,
        source: Source,
        runtime: Runtime,
        settings: Settings,
        observers: Callable[[], Sequence[Observer]],
        on_launch: Callable[[str, Machine], object] | None,
    ) -> None:
        self.source = source
        self.runtime = runtime
        self.settings = settings
        self.observers = observers
        self.on_launch = on_launch
        self.count = 0

    def run(self, words: tuple[int, ...]) -> None:
        """Serve Launch::send of fake_headers/host/support.h."""
        process = self.runtime.process
        tag, tag_size, spans, count, blocks, stream = words[:6]
        name = kernel_name(process.read(tag, tag_size).decode(errors="replace"))
        arguments = [process.read(*span) for span in struct.iter_unpack("=2Q", process.read(spans, 16 * count))]
        self._check_configuration(blocks, stream)
        self.runtime.enqueue(stream, partial(self._interpret, name, arguments, blocks))

    def _interpret(self, name: str, arguments: list[bytes], blocks: int, stream: int) -> None:
        runtime = self.runtime
        try:
            kernel = self.source.kernel(name)
            pointers = self._pointers(kernel, arguments)
            names = self._name_blocks(kernel, pointers)
            live = runtime.device.live
            allocations = [
                Allocation(names.get(block, block.name), block.data, block.tags is not None, block.base)
                for block in live.values()
                if block.data is not None
            ]
            footprint = _Footprint(live)
            observers = [footprint, *self.observers()]
            machine = launch(
                self.source,
                name,
                arguments,
                blocks,
                settings=self.settings,
                observers=observers,
                allocations=allocations,
            )
        except UsageError as error:
            raise Stop("unsupported", f"cannot launch `{name}`: {error}", runtime.site.location) from None

        self.count += 1
        for finding in machine.findings:
            runtime.report(self._in_context(finding, pointers))
        runtime.streams.issue(stream, footprint.finish(machine), runtime.site)
        if self.on_launch:
            self.on_launch(name, machine)
        if not machine.completed:
            raise Halted

    def _check_configuration(self, blocks: int, stream: int) -> None:
        location = self.runtime.site.location
        if not 1 <= blocks <= MAX_BLOCKS:
            raise Stop("bad-argument", f"a launch takes 1 to {MAX_BLOCKS} blocks, not {blocks}", location)
        try:
            self.runtime.check_handle(stream, "stream")
        except Refused as refusal:
            raise Stop("bad-argument", f"cannot launch: {refusal}", location) from None

    def _pointers(self, kernel: ir.Function, arguments: list[bytes]) -> dict[str, int]:
        """The pointer arguments that are not null, by parameter."""
        if [type.size for type in kernel.written_types] != [len(argument) for argument in arguments]:
            message = f"host and device code disagree on the sizes of the parameters of `{kernel.name}`"
            help = "give the kernel no overloads and no reference parameters, and its structs one layout on both sides"
            raise Stop("unsupported", message, self.runtime.site.location, help=help)
        return {
            parameter.name: struct.unpack("=Q", argument)[0]
            for parameter, type, argument in zip(kernel.parameters, kernel.written_types, arguments, strict=True)
            if isinstance(type, ir.Pointer) and parameter.name and any(argument)
        }

    def _name_blocks(self, kernel: ir.Function, pointers: dict[str, int]) -> dict[Block, str]:
        """Findings will call a block after the parameter that points to its start."""
        names: dict[Block, str] = {}
        for name, address in pointers.items():
            block = self.runtime.device.find(address)
            if block and block.freed:
                message = f"`{kernel.name}` is given `{block.name}` after it was freed"
                raise Stop("use-after-free", message, self.runtime.site.location, related=block.history)
            if block and block.base == address:
                names.setdefault(block, name)
        return names

    def _in_context(self, finding: Finding, pointers: dict[str, int]) -> Finding:
        """Add what only the host side knows."""
        location = self.runtime.site.location
        strays = [name for name, address in pointers.items() if self.runtime.device.find(address) is None]
        if strays and finding.rule == "out-of-bounds":
            note = Related(location, f"`{strays[0]}` is given a pointer to host memory")
            help = finding.help or "allocate with aclrtMalloc, and copy the data there with aclrtMemcpy"
            return replace(finding, related=(*finding.related, note), help=help)
        if self.count > 1:
            return replace(finding, related=(*finding.related, Related(location, f"in launch {self.count}")))
        return finding


class _Footprint(Observer):
    """Carries what is still unwritten from launch to launch, and notes the span of each block that a launch uses."""

    def __init__(self, blocks: dict[int, Block]) -> None:
        self.blocks = blocks
        self.spans: dict[tuple[Memory, str], tuple[int, int]] = {}

    def on_start(self, machine: Machine) -> None:
        for memory in machine.allocations:
            block = self.blocks.get(memory.base)
            if block and block.tags is not None and memory.tags is not None:
                memory.tags[:] = block.tags

    def on_access(self, pipe: Pipe, region: Region, mode: str) -> None:
        memory = region.buffer.memory
        if memory.owner is None:
            low, high = self.spans.get((memory, mode), (region.low, region.high))
            self.spans[memory, mode] = min(low, region.low), max(high, region.high)

    def finish(self, machine: Machine) -> list[Access]:
        for memory in machine.allocations:
            if memory.tags is not None and memory.base in self.blocks:
                self.blocks[memory.base].tags = memory.tags if memory.tags.any() else None
        return [
            Access(self.blocks[memory.base], low, high, writes=mode != "read")
            for (memory, mode), (low, high) in self.spans.items()
            if memory.base in self.blocks
        ]
