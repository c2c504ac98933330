"""Chooses the files to lint, and the settings for each: flags, then its case files, then its configuration."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ascinterp.case_search import kind_of
from ascinterp.cases.case import Case, read_case, source_beside
from ascinterp.errors import UsageError
from ascinterp.frontend import Options
from ascinterp.frontend.checkouts import checkouts
from ascinterp.lint_rules.config import Configs
from ascinterp.lint_rules.device_files import DeviceFiles
from ascinterp.lint_rules.files import below, is_header
from ascinterp.lint_rules.operators import is_operator_test, operator_beside
from ascinterp.lint_rules.report import SkippedPath
from ascinterp.lint_rules.targets import Target
from ascinterp.operators import choose_entry
from ascinterp.operators.entry import operator_folder


class Selection:
    def __init__(self, paths: Iterable[str], flags: Options, auto_sync: bool | None, force_exclude: bool) -> None:
        """`exclude` passes over a path that is named only with `force_exclude`."""
        self.configs = Configs()
        self.skipped: list[SkippedPath] = []
        self._flags, self._auto_sync = flags, auto_sync
        self._named = {os.path.abspath(path): path for path in paths}
        self._force_exclude = force_exclude
        self._device_files = DeviceFiles()
        self._searched: set[str] = set()  # folders whose case files have been read
        self._sources: dict[str, str | None] = {}  # of TOML files, by real path
        self._cases: dict[str, list[Case]] = {}  # by the real path of their source
        self._lifted = {path: self._patterns(path) for path in self._named if not force_exclude}
        self._lifted = {path: patterns for path, patterns in self._lifted.items() if patterns}
        self.files = self._choose()

    def is_excluded(self, file: str) -> bool:
        """A pattern that a named path overrules does not apply in that path's folder."""
        patterns = self._patterns(file)
        for named, lifted in self._lifted.items() if patterns else ():
            if Path(os.path.abspath(file)).is_relative_to(named if os.path.isdir(named) else os.path.dirname(named)):
                patterns -= lifted
        return bool(patterns)

    def is_passed_over(self, path: str) -> bool:
        return self.is_excluded(path) or is_operator_test(path)

    def is_left_over(self, file: str) -> bool:
        """A copy of an operator's kernel code that no build takes, and that neither the user nor a case names."""
        is_wanted = os.path.abspath(file) in self._named or os.path.realpath(file) in self._cases
        return not is_wanted and bool(operator_beside(file))

    def targets(self, file: str) -> list[Target]:
        """One for each set of options that the file's cases use."""
        grouped: list[tuple[Target, list[Case]]] = []
        for case in self._cases_of(file):
            target = self._target(file, case)
            if all(target != other for other, _ in grouped):
                grouped.append((target, []))
            next(cases for other, cases in grouped if other == target).append(case)
        targets = [target._replace(cases=cases) for target, cases in grouped] or [self._target(file, Case())]
        chips = [target.options.arch for target in targets]
        if all(chips) and operator_folder(file) and not self._target(file, Case()).options.arch:
            first = targets[0]  # its operator may be built for a chip that no case names
            targets.append(first._replace(options=replace(first.options, arch=""), other_chips=chips))
        return targets

    def is_source(self, file: str) -> bool:
        """Whether it is compiled as it stands. So is a header that a case launches."""
        return not is_header(file) or any(case.epilogue is None for case in self._cases_of(file))

    @property
    def inputs(self) -> list[str]:
        """The TOML files that were read."""
        return [*self._sources, *self.configs.files()]

    def _patterns(self, path: str) -> set[str]:
        return self.configs.near(path).patterns_excluding(path)

    def _target(self, file: str, case: Case) -> Target:
        flags, config = self._flags, self.configs.near(file)
        options = Options(
            include_dirs=[*flags.include_dirs, *case.include_dirs, *config.include_dirs],
            defines={**config.defines, **case.defines, **flags.defines},
            arch=flags.arch or case.arch or config.arch or "",
            files=flags.files,
            sdk=checkouts([*(checkout.root for checkout in flags.sdk), *config.sdk]),
        )
        choices = (self._auto_sync, case.auto_sync, config.auto_sync)
        return Target(file, options, auto_sync=next((on for on in choices if on is not None), None))

    def _choose(self) -> list[str]:
        found = [file for path in self._named.values() for file in self._walk(path)]
        # A case stands for its source, which may be in another folder.
        sources = [self._source_of(file) for file in found if file.endswith(".toml")]
        files: dict[str, str] = {}
        for file in [*found, *(source for source in sources if source and not self.is_excluded(source))]:
            if file.endswith(".toml"):
                continue
            is_named = os.path.abspath(file) in self._named
            if not self._holds_device_code(file):
                includes_a_kernel = self._device_files.includes_a_kernel(file, self._target(file, Case()).options)
                if is_named != includes_a_kernel:
                    reason = "no-device-code" if is_named else "kernel-in-header"
                    self.skipped.append(SkippedPath(os.path.normpath(file), reason))
                if not (is_named and includes_a_kernel):
                    continue
            if self.is_left_over(file):
                self.skipped.append(SkippedPath(os.path.normpath(file), "not-built"))
            else:
                files.setdefault(os.path.realpath(file), os.path.normpath(file))
        return list(files.values())

    def _walk(self, path: str) -> Iterator[str]:
        if not (os.path.exists(path) or os.path.abspath(path) in self._flags.files):
            raise UsageError(f"{path}: no such file or directory")
        if self._force_exclude and self._skips(path):
            return
        yield from below(path, self._skips, _refuse_unreadable) if os.path.isdir(path) else [path]

    def _skips(self, path: str) -> bool:
        is_test = is_operator_test(path) and os.path.abspath(path) not in self._named
        if reason := "excluded" if self.is_excluded(path) else "operator-tests" if is_test else "":
            self.skipped.append(SkippedPath(os.path.normpath(path), reason))
        return bool(reason)

    def _holds_device_code(self, file: str) -> bool:
        if os.path.abspath(file) in self._named:  # a walk has met the cases beside every other file
            self._cases_of(file)
        if self._cases and os.path.realpath(file) in self._cases:
            return True
        return self._device_files.holds_device_code(file, self._target(file, Case()).options)

    def _cases_of(self, file: str) -> list[Case]:
        """Those that a walk met, those in the file's folder, and those anywhere in its operator."""
        operator = operator_folder(file)
        folder = operator or os.path.dirname(os.path.abspath(file))
        if folder not in self._searched:
            self._searched.add(folder)
            for other in below(folder, lambda path: os.path.isdir(path) and not operator or self.is_excluded(path)):
                if other.endswith(".toml"):
                    self._source_of(other)
        return self._cases.get(os.path.realpath(file), [])

    def _source_of(self, toml: str) -> str | None:
        """Read a TOML file, if it is a case."""
        real = os.path.realpath(toml)
        if real not in self._sources:
            self._sources[real] = None
            if kind_of(Path(toml)) == "case":
                case = read_case(Path(toml))
                source = case.source or source_beside(Path(toml))
                if source and source.is_dir():
                    arch = self._flags.arch or case.arch or self.configs.near(source).arch
                    source = choose_entry(source, arch, case.kernel)
                if source and source.is_file():
                    self._sources[real] = str(source)
                    self._cases.setdefault(os.path.realpath(source), []).append(case)
                else:
                    self.skipped.append(SkippedPath(os.path.normpath(toml), "no-source"))
        return self._sources[real]


def _refuse_unreadable(error: OSError) -> None:
    raise UsageError(f"cannot read {error.filename}: {error.strerror}")
