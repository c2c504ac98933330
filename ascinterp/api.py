"""The Python API. NumPy and the interpreter are imported by the first launch, so `lint` needs neither."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

from ascinterp.cases.case import macro_text
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding, exit_status
from ascinterp.frontend import Options, Source
from ascinterp.frontend.op_dirs.entries import entry_point
from ascinterp.frontend.op_dirs.includes import forget_headers
from ascinterp.spec.chips import CHIPS
from ascinterp.suggest import suggest

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    """What a launch found. Its outputs are in the arrays that were passed."""

    findings: list[Finding]
    completed: bool  # every core ran to its end


class Program:
    """A source file. Make one with `load`."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @property
    def kernels(self) -> list[str]:
        return list(self._source.kernels)

    def launch(
        self,
        kernel: str,
        /,
        *arguments: Any,
        blocks: int = 1,
        check: bool = True,
        tiling_key: int | Mapping[str, object] | None = None,
        auto_sync: bool = True,
        max_steps: int | None = None,
        reference: bool = False,
    ) -> Result:
        """Run a kernel under every run-time check. Arrays are GM, and are written in place."""
        from ascinterp.cases.binding import bind, check_blocks, element_types
        from ascinterp.interpreter.launch import launch
        from ascinterp.machine.machine import Settings

        if isinstance(tiling_key, Mapping):
            tiling_key = self._source.key_for(tiling_key)
        elif tiling_key is not None:
            if not isinstance(tiling_key, SupportsIndex):
                raise UsageError(f"tiling_key is a whole number or a dict of template keys, not {tiling_key!r}")
            tiling_key = int(tiling_key)
        settings = Settings(
            auto_sync=auto_sync, max_steps=max_steps or Settings.max_steps, reference=reference, tiling_key=tiling_key
        )
        try:
            source = self._source.variant(tiling_key, element_types(arguments))
            bound = bind(source, source.kernel(kernel), arguments)
            machine = launch(source, kernel, bound, check_blocks(blocks), settings=settings)
            result = Result(machine.findings, machine.completed)
        except KernelError as error:  # the source is too broken for its kernel to be found
            result = Result(error.findings, completed=False)
        if check and exit_status(result.findings):
            raise KernelError(result.findings)
        return result


def load(
    path: Path,
    include_dirs: Iterable[Path] = (),
    defines: Mapping[str, object] | None = None,
    arch: str | None = None,
) -> Program:
    """Open a source file, or an operator's folder. It is parsed when a kernel is first asked for."""
    forget_headers()
    path = os.path.abspath(path)  # by then the working directory may be another
    options = _options(map(os.path.abspath, _paths(include_dirs)), defines, arch)
    return Program(Source(entry_point(pathlib.Path(path), arch) if os.path.isdir(path) else path, options))


def lint(
    paths: Path | Iterable[Path],
    include_dirs: Iterable[Path] = (),
    defines: Mapping[str, object] | None = None,
    arch: str | None = None,
) -> list[Finding]:
    """Check files and directories without running anything."""
    from ascinterp.lint_rules import lint_paths

    forget_headers()
    options = _options(include_dirs, defines, arch)
    return lint_paths(_paths(paths), include_dirs=options.include_dirs, defines=options.defines, arch=arch).findings


def _paths(paths: Path | Iterable[Path]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _options(include_dirs: Iterable[Path], defines: Mapping[str, object] | None, arch: str | None) -> Options:
    if arch is not None and arch not in CHIPS:
        raise UsageError(f"there is no architecture `{arch}`{suggest(str(arch), CHIPS)}")
    macros = {name: macro_text(value) for name, value in (defines or {}).items()}
    return Options(_paths(include_dirs), macros, arch or "")
