"""Makes a program of an operator's host code."""

from collections.abc import Sequence
from pathlib import Path

from ascinterp.findings import Location
from ascinterp.frontend import Options
from ascinterp.host.compiler import Compiler
from ascinterp.host.objects import Objects, one_at_a_time
from ascinterp.host.stop import Stop
from ascinterp.host_code.failures import compile_failure, link_failure
from ascinterp.host_code.sources import HostSources

_RUNTIME = ("driver.cpp", "definitions.cpp", "library.cpp")
_WITHOUT_COMPILER = "To launch the kernel without one, give `tiling`, `blocks` and the outputs' shapes in a case file"


class HostBuilder:
    def __init__(self, sources: HostSources, options: Options, place: Location) -> None:
        """`place` is where to report what has no line of its own."""
        self._sources, self._options, self._place = sources, options, place
        compiler = Compiler(place.file, f"the host code of {sources.folder}", _WITHOUT_COMPILER)
        self._objects = Objects(sources, compiler, self._explain)

    def build(self, files: Sequence[str]) -> Path:
        """`files` are compiled for certain. The linker says which others are needed."""
        with one_at_a_time(self._sources.folder):
            program, missing = self._objects.link([self._sources.unit(file) for file in files], _RUNTIME)
        if missing:
            raise link_failure(missing, self._place, self._options)
        return program

    def _explain(self, output: str, source: str) -> Stop:
        return compile_failure(output, Location(source, 1, 1) if source else self._place, self._options)
