"""Interprets a launch that the program asked for, on the program's device memory."""

import re
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from ascinterp import ir
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding, Related
from ascinterp.frontend import Source
from ascinterp.host.configuration import LAYOUT, LaunchConfiguration, read_configuration
from ascinterp.host.footprint import LaunchFootprint
from ascinterp.host.memory import AclMemory
from ascinterp.host.rewrite import TAG, HostSite
from ascinterp.host.runtime import Runtime
from ascinterp.host.stop import Halted, Refused, Stop
from ascinterp.interpreter.arguments import Allocation
from ascinterp.interpreter.launch import launch
from ascinterp.machine.events import Observer
from ascinterp.machine.machine import Machine, Settings
from ascinterp.spec.simt_kernels import may_be_simt_kernel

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
        sites: Sequence[HostSite] = (),
    ) -> None:
        self.source = source
        self._sources = {each.path: each for each in (source, *source.linked)}
        self._sites = sites  # of a program with several sources, they say which one defines a kernel
        self.runtime = runtime
        self.settings = settings
        self.observers = observers
        self.on_launch = on_launch
        self.count = 0

    def run(self, words: tuple[int, ...]) -> None:
        """Serve Launch::send of fake_headers/host/support.h."""
        process = self.runtime.process
        tag, tag_size, spans, count, written, kernel_site = words[:6]
        name = kernel_name(process.read(tag, tag_size).decode(errors="replace"))
        arguments = [process.read(*span) for span in struct.iter_unpack("=2Q", process.read(spans, 16 * count))]
        self.runtime.need_device()
        source = self._sources[self._sites[kernel_site].source] if len(self._sources) > 1 else self.source
        kernel = self._kernel_if_found(source, name)
        configuration = read_configuration(process.read(written, LAYOUT.size), kernel)
        self._check_configuration(configuration, kernel)
        self.runtime.enqueue(configuration.stream, partial(self._interpret_in, source, name, arguments, configuration))

    def _kernel_if_found(self, source: Source, name: str) -> ir.Function | None:
        """If it is not, the launch itself says why."""
        with suppress(UsageError, KernelError):
            return source.kernel(name)
        return None

    def _interpret_in(
        self, source: Source, name: str, arguments: list[bytes], configuration: LaunchConfiguration, stream: int
    ) -> None:
        self.source, self.settings = source, configuration.applied(self.settings)
        self.interpret(name, arguments, configuration.blocks, stream)

    def interpret(self, name: str, arguments: list[bytes], blocks: int, stream: int) -> None:
        runtime, source = self.runtime, self.source
        try:
            kernel = source.kernel(name)
            pointers = self._pointers(kernel, arguments)
            names = self._name_blocks(kernel, pointers)
            live = runtime.device.live
            allocations = [
                Allocation(names.get(block, block.name), block.data, block.tags is not None, block.base)
                for block in live.values()
                if block.data is not None
            ]
            footprint = LaunchFootprint(live, runtime.site)
            observers = [footprint, *self.observers()]
            for write, observer in product(runtime.device.host_writes, observers):
                observer.on_host_write(write)
            runtime.device.host_writes.clear()
            machine = launch(
                source,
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
        for finding in (*machine.findings, *footprint.findings):
            runtime.report(self._in_context(finding, pointers))
        runtime.streams.issue(stream, footprint.finish(machine), runtime.site)
        if self.on_launch:
            self.on_launch(name, machine)
        if not machine.completed:
            raise Halted

    def _check_configuration(self, configuration: LaunchConfiguration, kernel: ir.Function | None) -> None:
        location, blocks, threads = self.runtime.site.location, configuration.blocks, configuration.threads
        if threads and kernel and not may_be_simt_kernel(kernel):
            message = f"`{kernel.name}` is launched with threads, but it is not a pure SIMT kernel"
            raise Stop("bad-argument", message, location, help="write `<<<blocks, dynamic UB, stream>>>`")
        if threads and not all(threads):
            help = "a pure SIMT kernel takes `<<<grid, threads, dynamic UB, stream>>>`"
            raise Stop("bad-argument", "this launch has no threads", location, help=help)
        if not 1 <= blocks <= MAX_BLOCKS:
            raise Stop("bad-argument", f"a launch takes 1 to {MAX_BLOCKS} blocks, not {blocks}", location)
        try:
            self.runtime.check_handle(configuration.stream, "stream")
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

    def _name_blocks(self, kernel: ir.Function, pointers: dict[str, int]) -> dict[AclMemory, str]:
        """Findings will call a block after the parameter that points to its start."""
        names: dict[AclMemory, str] = {}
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
        if finding.rule == "uninitialized":
            blocks = filter(None, map(self.runtime.device.find, pointers.values()))
            copies = dict.fromkeys(block.given_unwritten for block in blocks)
            notes = (Related(copy.location, "this copies host bytes that nothing wrote") for copy in copies if copy)
            finding = replace(finding, related=(*finding.related, *notes))
        if self.count > 1:
            return replace(finding, related=(*finding.related, Related(location, f"in launch {self.count}")))
        return finding
