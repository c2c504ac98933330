"""The Python API. NumPy and the interpreter are imported by the first launch, so `lint` needs neither."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, SupportsIndex

from ascinterp.cases.case import macro_text
from ascinterp.errors import KernelError, UsageError
from ascinterp.findings import Finding
from ascinterp.frontend import Options, Source
from ascinterp.frontend.checkouts import checkouts
from ascinterp.garbage import rare_collections
from ascinterp.operators import choose_entry, forget_headers, key_for, open_source
from ascinterp.spec.chips import CHIPS
from ascinterp.suggest import suggest

if TYPE_CHECKING:
    from ascinterp.lint_rules.config import Config
    from ascinterp.session import SourceCache

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    """What a launch found. Its outputs are in the arrays that were passed."""

    findings: list[Finding]
    completed: bool  # every core ran to its end


class Program:
    """A source file. Make one with `load`."""

    def __init__(self, source: Source, config: Config) -> None:
        self._source, self._config = source, config
        self._cache: SourceCache | None = None

    @property
    def kernels(self) -> list[str]:
        return list(self._source.kernels)

    @rare_collections()
    def launch(
        self,
        kernel: str,
        /,
        *arguments: Any,
        blocks: int | None = None,
        grid: int | Sequence[int] | None = None,
        threads: int | Sequence[int] | None = None,
        dynamic_ub: int | None = None,
        check: bool = True,
        tiling_key: int | Mapping[str, object] | None = None,
        auto_sync: bool | None = None,
        max_steps: int | None = None,
        reference: bool = False,
        keep_going: bool = False,
    ) -> Result:
        """Run a kernel under every run-time check, if it would compile. Arrays are GM, and are written in place."""
        from ascinterp import session

        if auto_sync not in (True, False, None):  # "off" would count as true
            raise UsageError(f"auto_sync is True, False or None, not {auto_sync!r}")
        key = self._tiling_key(tiling_key)
        request = session.Request(
            file=pathlib.Path(self._source.path),
            call=session.PythonCall(
                self._source, self._config, kernel, arguments, blocks, key, grid, threads, dynamic_ub
            ),
            auto_sync=auto_sync,
            max_steps=max_steps,
            reference=reference,
            keep_going=keep_going,
        )
        self._cache = self._cache or session.SourceCache()
        report = session.run(request, sources=self._cache)
        if check and report.status:
            raise KernelError(report.findings)
        return Result(report.findings, report.completed)

    def _tiling_key(self, key: int | Mapping[str, object] | None) -> int | None:
        if isinstance(key, Mapping):
            return key_for(self._source, key)
        if key is not None and not isinstance(key, SupportsIndex):
            raise UsageError(f"tiling_key is a whole number or a dict of template keys, not {key!r}")
        return None if key is None else int(key)


def load(
    path: Path,
    include_dirs: Iterable[Path] = (),
    defines: Mapping[str, object] | None = None,
    arch: str | None = None,
    sdk: Path | Iterable[Path] = (),
) -> Program:
    """Open a source file, or an operator's folder. It is parsed when a kernel is first asked for.

    The arguments override the nearest configuration.
    """
    from ascinterp.lint_rules.config import load_config

    forget_headers()
    path = os.path.abspath(path)  # by then the working directory may be another
    config = load_config(path)
    folders = [*map(os.path.abspath, _paths(include_dirs)), *config.include_dirs]
    arch = config.arch if arch is None else arch
    options = _options(folders, {**config.defines, **(defines or {})}, arch)
    options = replace(options, sdk=checkouts([*_paths(sdk), *config.sdk]))
    file = choose_entry(pathlib.Path(path), arch) if os.path.isdir(path) else path
    return Program(open_source(file, options), config)


def lint(
    paths: Path | Iterable[Path],
    include_dirs: Iterable[Path] = (),
    defines: Mapping[str, object] | None = None,
    arch: str | None = None,
    sdk: Path | Iterable[Path] = (),
) -> list[Finding]:
    """Check files and directories without running anything."""
    from ascinterp.lint_rules import lint_paths

    forget_headers()
    options = _options(include_dirs, defines, arch)
    report = lint_paths(
        _paths(paths), include_dirs=options.include_dirs, sdk=_paths(sdk), defines=options.defines, arch=arch
    )
    return report.findings


def _paths(paths: Path | Iterable[Path]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _options(include_dirs: Iterable[Path], defines: Mapping[str, object] | None, arch: str | None) -> Options:
    if arch is not None and arch not in CHIPS:
        raise UsageError(f"there is no architecture `{arch}`{suggest(str(arch), CHIPS)}")
    macros = {name: macro_text(value) for name, value in (defines or {}).items()}
    return Options(_paths(include_dirs), macros, arch or "")
