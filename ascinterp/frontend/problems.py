"""All that is wrong with one parse: clang's errors, and what it dropped or guessed because of them."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from ascinterp.findings import Finding
from ascinterp.frontend import kinds
from ascinterp.frontend.blame import Blame, unsupported
from ascinterp.frontend.damage import Damage, Damaged, Problem
from ascinterp.frontend.gaps import Gaps, lost_initialiser
from ascinterp.frontend.includes import MissingIncludes
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.macros import Macros
from ascinterp.frontend.options import Options
from ascinterp.frontend.parsing import Diagnostic, Parse, is_ours
from ascinterp.frontend.placeholders import Placeholders, UnknownName
from ascinterp.frontend.qualifiers import runs_on_device
from ascinterp.frontend.spans import Declarations, TextSpan
from ascinterp.lexer import only_code

_INCLUDED_FROM = "in file included from"
# Newer than the vendor's compiler, clang checks this even in a template that nothing instantiates.
_EARLY_LOOKUP = re.compile(r"no member named '\w+' in '[^']*<")
_KERNEL = re.compile(rb"\b__global__\b[^;{#]*\{")
_OTHER_BUILD = "if it is for another chip or build, pass --arch or -D, or name them in a case file"


class Unsupported(Exception):
    """Raised while lowering, for valid code that we do not model. The statement becomes opaque."""


class Problems:
    def __init__(self, parse: Parse, options: Options, placeholders: Placeholders | None = None) -> None:
        self._parse = parse
        self.placeholders = placeholders
        self.unknown_names: list[UnknownName] = []
        self._macros = Macros(parse)
        self._declarations = Declarations(parse)
        errors = parse.errors()
        self.includes = MissingIncludes(parse, errors, self._macros, options)
        self._blame = Blame(parse, options, errors, self.includes, self._macros)
        self.loose: list[Finding] = []  # outside every function
        self.compile_errors: list[Finding] = []  # all that are certain, in code that runs or not
        self.attribute_macros: dict[str, Finding] = {}  # undefined, and between a qualifier and its function
        self._doubts: list[Finding] = []
        self._host_lacks_names = False
        self._by_file: dict[str, list[Problem]] = defaultdict(list)
        for error in errors:
            if missing := self.includes.finding_for(error):
                self._add_include(error, missing)
            elif error.location.file or not self._blame.is_shaken:  # one with no place comes of clang's recovery
                self._add(error)

    @cached_property
    def doubts(self) -> list[Finding]:
        """Why the whole file may mean something else to the vendor's compiler. With any of these, no run is a pass."""
        return [*self.includes.that_may_matter(self._host_lacks_names), *self._doubts]

    def keep(self, first: Problems, causes: list[Finding]) -> None:
        """What the parse without placeholders showed still holds."""
        known = {(each.file, each.line) for each in first.compile_errors}
        added = [each for each in self.compile_errors if (each.file, each.line) not in known]
        self.compile_errors = [*first.compile_errors, *added]
        self.loose = [*first.loose, *causes]
        self.doubts = first.doubts

    def hidden_kernel(self) -> Finding | None:
        """For the first one that an `#if` leaves out of the source itself."""
        file = self._parse.root.name
        for found in _KERNEL.finditer(only_code(self._parse.contents(file))):
            if self._macros.is_skipped(file, found.start()):
                names = [name for name in self._macros.undefined_around(file, found.start()) if name[:2] != "__"]
                help = f"if your build defines `{names[0]}`, pass it with -D" if names else _OTHER_BUILD
                return unsupported("an `#if` leaves out every kernel", self._parse.locate(file, found.start()), help)
        return None

    @property
    def first_cause(self) -> str:
        """The end of a message about a loss whose own cause cannot be told."""
        first = next((problems[0].finding for problems in self._by_file.values()), None)
        return f"; the first problem is: {first.message} ({first.location})" if first else ""

    def within(self, cursor: Cursor) -> list[Problem]:
        """The problems of a function or of a variable. Clang's own errors come first."""
        if not self._by_file:
            return []
        span = TextSpan.of(cursor)
        if not span.file or is_ours(span.file) or self._parse.is_precompiled(span.file):
            return []
        if cursor.kind in kinds.FUNCTIONS:
            return self._in_function(cursor, span)
        damaged = self._damage.of(cursor)
        lost = lost_initialiser(cursor, self._parse.contents(span.file)) if cursor.kind == kinds.VARIABLE else []
        if damaged:
            return [Problem(span.start, self._use_of(damaged, span.file, span.start))]
        return self._errors_in(span) or [self._gap(span.file, offset, []) for offset in lost]

    def rejected(self, declaration: Cursor) -> Unsupported:
        """For code that uses a declaration which clang gave up on."""
        damaged = self._damage.of(declaration)
        errors = self._errors_in(TextSpan.of(declaration)) or self._errors_in(
            TextSpan.of(declaration.template or declaration)
        )
        cause = damaged.cause if damaged else errors[0].finding if errors else None
        return Unsupported(_not_compiled(declaration.name, cause))

    @cached_property
    def _damage(self) -> Damage:
        damage = Damage(self._parse, self._declarations, self._macros)
        damage.spread((file, each) for file, problems in self._by_file.items() if file for each in problems)
        return damage

    def _errors_in(self, span: TextSpan) -> list[Problem]:
        return [problem for problem in self._by_file.get(span.file, ()) if span.start <= problem.offset < span.end]

    def _in_function(self, function: Cursor, span: TextSpan) -> list[Problem]:
        errors = self._errors_in(span)
        if not function.body:
            return errors
        gaps = Gaps(function, function.body, self._parse.contents(span.file), self._macros)
        while True:
            problems = list(errors)
            for offset, damaged in self._damage.uses_in(function, span):
                if not any(arm.holds(span.file, offset) for arm in gaps.discarded):
                    problems.append(Problem(offset, self._use_of(damaged, span.file, offset)))
            problems += [self._gap(span.file, offset, problems) for offset in gaps.offsets()]
            if not problems or not self._damage.mark_locals(function, problems):
                return problems

    def _use_of(self, damaged: Damaged, file: str, offset: int) -> Finding:
        cause = damaged.cause
        if cause.severity == "error":  # one fault gives one error
            return cause
        return unsupported(_not_compiled(damaged.name, cause), self._parse.locate(file, offset), cause.help)

    def _gap(self, file: str, offset: int, known: list[Problem]) -> Problem:
        """Code that is lost after a known problem in its function is most likely lost to that."""
        location = self._parse.locate(file, offset)
        causes = [each.finding for each in known if each.finding.line == location.line]
        causes += [each.finding for each in known if each.offset < offset]
        if causes:
            return Problem(offset, causes[0])
        return Problem(offset, unsupported(f"clang dropped this code{self.first_cause}", location))

    def _add_include(self, directive: Diagnostic, finding: Finding) -> None:
        """What a file would have brought into the middle of a function, a class or a table is lost."""
        file, offset = directive.location.file, directive.offset
        if any(TextSpan.of(cursor).holds(file, offset) for cursor in self._declarations.around(file, offset)):
            self._by_file[file].append(Problem(offset, finding))

    def _add(self, error: Diagnostic) -> None:
        # An error inside our headers belongs to the user's line that led there.
        trail = (d for d in (error, *error.notes) if not d.message.startswith(_INCLUDED_FROM))
        place = next((d for d in trail if not is_ours(d.location.file)), error)
        file, offset = place.location.file, place.offset
        around = self._declarations.around(file, offset)
        function = next((cursor for cursor in around if cursor.kind in kinds.FUNCTIONS and cursor.body), None)
        finding = self._blame.judge(error, place, function)
        if self.placeholders:
            finding = self._beside_placeholders(self.placeholders, error, finding)
        elif error.location.file and (name := self._blame.unknown_name(error)):
            self.unknown_names.append(UnknownName(name, file, offset, finding))
        self._by_file[file].append(Problem(offset, finding))
        for note in error.notes:
            if note.message.startswith(_INCLUDED_FROM):
                self._add_include(note, finding)
        if macro := self._blame.attribute_macro(error):
            self.attribute_macros.setdefault(macro, finding)
        is_host = function is not None and not runs_on_device(function)
        self._host_lacks_names |= is_host and self._blame.lacks_a_name(error)
        if finding.severity != "error":
            if self._blame.spoils_the_file(error):
                self._doubts.append(finding)
                self.loose.append(finding)
        elif self._counts(error, place, function) and finding not in self.compile_errors:
            self.compile_errors.append(finding)
            if function is None:
                self.loose.append(finding)

    def _beside_placeholders(self, placeholders: Placeholders, error: Diagnostic, finding: Finding) -> Finding:
        """The real types may mend anything but a name that nothing declares."""
        if cause := placeholders.cause_of(error):
            return unsupported(cause.message, finding.location, cause.help)
        if finding.severity != "error" or (self._blame.unknown_name(error) and not placeholders.has_base):
            return finding
        return unsupported(f"beside a type that is not modelled, clang says: {error.message}", finding.location)

    def _counts(self, error: Diagnostic, place: Diagnostic, function: Cursor | None) -> bool:
        """Host code need not compile here, since it may need headers that we lack."""
        if self._blame.is_beyond_headers(error):
            return True
        if function is None:
            return self._blame.breaks_device_code(error, place)
        if not runs_on_device(function):
            return error.message.startswith("expected ';'")
        return not _EARLY_LOOKUP.match(error.message) or any("instantiation" in note.message for note in error.notes)


def _not_compiled(name: str, cause: Finding | None) -> str:
    return f"`{name}` could not be compiled" + (f": {cause.message} ({cause.location})" if cause else "")
