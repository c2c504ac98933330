"""A source file, parsed on demand for each kind of core and each instantiation."""

from __future__ import annotations

import copy
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from ascinterp import ir
from ascinterp.errors import KernelError, UsageError
from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.frontend import kinds, placeholders
from ascinterp.frontend.checkouts import for_source
from ascinterp.frontend.facts import KernelFacts
from ascinterp.frontend.libclang import Cursor
from ascinterp.frontend.linking import Linker
from ascinterp.frontend.lone_vf import can_run_alone, kernel_around
from ascinterp.frontend.options import Options
from ascinterp.frontend.parsing import HEADERS, parse, read_source
from ascinterp.frontend.unit import Unit
from ascinterp.lexer import only_code, regex
from ascinterp.spec.chips import DEFAULT_ARCH
from ascinterp.suggest import suggest

# Lowering and interpretation recurse as the source nests; past this they stop with a `limit` finding.
MAX_DEPTH = 6000

# A name and its template arguments, with nothing that could end the declaration that it is pasted into.
_NAME = regex(r"(?:::)?(?P<base>\w+(?:::\w+)*)\s*(?P<arguments><[\w \t:<>,+\-*&|()\[\].'!~]{0,2000}>)?")
_CORE_TESTS = regex(
    rb"ASC(?:END)?_IS_AI[CV]|g_coreType|SPLIT_CORE_|__DAV_\w*(?:CUBE|VEC)__|ASCEND_IS_NOT_AI[CV]"
    rb"|asc_(?:mmad|(?:copy|set|fill)_(?:gm2l1|l[01]))"  # each cube call of the C API holds such a test
    rb"|REGIST_MATMUL_OBJ|MatmulImpl"  # and so do these
)
_KERNEL_MACRO = regex(rb"define\b(?:\\\r?\n|[^\n])*?__global__")
_CUBE_LEAVES = regex(rb"\bif\s*(?:ASCEND_IS_AIC|\(\s*g_coreType\s*==\s*(?:AscendC::)?AIC\s*\))[\s{]*return\s*;")


class Source:
    def __init__(
        self, path: str | os.PathLike[str], options: Options | None = None, files: Files | None = None
    ) -> None:
        self.path = os.fspath(path)
        options = options or Options()
        self.options = replace(options, arch=options.arch or DEFAULT_ARCH, sdk=for_source(self.path, options.sdk))
        self.files = files or Files(options.files)  # shared with its variants
        is_overlaid = os.path.abspath(self.path) in options.files
        self.text = read_source(self.path, Files(options.files) if is_overlaid else self.files)
        self._variants: dict[str, Source] = {}
        self._origin: Source | None = None  # of a variant
        self._as_written: Source | None = None  # of one with placeholders
        self._linkers: dict[str, Linker] = {}  # by the kind of core; shared with the linked sources
        self._units: dict[tuple[str, str], Unit] = {}
        self._kernels: dict[tuple[str, str], ir.Function] = {}
        self._facts: dict[tuple[str, int | None], KernelFacts] = {}
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH))

    def unit(self, core: str = "vector", kernels: Sequence[str] = ()) -> Unit:
        """The parse for one kind of core, with these template kernels instantiated too."""
        names = [checked_name(name)[0] for name in map(self.full_name, kernels) if "<" in name]
        return self._unit(core, "".join(f"auto __asc_kernel{i} = &{name};\n" for i, name in enumerate(names)))

    @cached_property
    def with_placeholders(self) -> Source:
        """For lint, which then keeps the classes that use unknown types. No run may use it: their layout is made up."""
        twin = copy.copy(self)
        twin._as_written = self
        twin._units, twin._kernels, twin._facts = {}, {}, {}
        return twin

    @cached_property
    def linked(self) -> list[Source]:
        """The program's other sources."""
        options = replace(self.options, linked=(), suffix="")
        others = [Source(path, options, self.files) for path in self.options.linked]
        for other in others:
            other.linked = [each for each in (self, *others) if each is not other]
            other._linkers = self._linkers
        return others

    def _linker(self, core: str) -> Linker | None:
        if not self.linked:
            return None
        return self._linkers.setdefault(core, Linker(lambda: [each.unit(core) for each in (self, *self.linked)]))

    @cached_property
    def kernels(self) -> list[str]:
        return list(dict.fromkeys(_plain_name(function) for function in self._entry_points("vector")))

    @cached_property
    def depends_on_core(self) -> bool:
        """Whether the kinds of core may be given different code, so that each needs a parse of its own."""
        defines = os.fsencode(" ".join(self.options.defines.values()))
        texts = [text for source in (self, *self.linked) for text in source.texts]
        return any(map(_CORE_TESTS.search, (*texts, defines)))

    @cached_property
    def may_have_cube_only_code(self) -> bool:
        """False if the kind of core is tested only to send a cube core away, or if each kernel begins with that."""
        defines = os.fsencode(" ".join(self.options.defines.values()))
        # A library may define the qualifier away for host code.
        texts = (text.replace(b"define __global__", b"") for text in (*self.texts, defines))
        with_kernels = [only_code(text) for text in texts if b"__global__" in text]
        if with_kernels and all(map(_sends_cube_away_first, with_kernels)):
            return False
        tested = filter(_CORE_TESTS.search, (*self.texts, defines))
        return any(_CORE_TESTS.search(_CUBE_LEAVES.sub(b"", text)) for text in tested)

    @cached_property
    def tests_core_by_macro(self) -> bool:
        """Whether an `#if` may hide whole functions from one kind of core."""
        return any(b"__DAV_" in test for text in self.texts for test in _CORE_TESTS.findall(text))

    @cached_property
    def texts(self) -> list[bytes]:
        unit = next(iter(self._units.values()), None) or self.unit()
        return [self.text, *map(unit.parse.contents, unit.includes)]

    @property
    def doubts(self) -> list[Finding]:
        """What keeps any run from being a pass, such as a header that was not found. Of the parses made so far."""
        lenders = [unit for linker in self._linkers.values() for unit in linker.lenders]
        return list(dict.fromkeys(doubt for unit in (*self._units.values(), *lenders) for doubt in unit.doubts))

    @property
    def missing_includes(self) -> list[Finding]:
        return list(dict.fromkeys(each for unit in self._units.values() for each in unit.missing_includes))

    def kernel(self, name: str, core: str = "vector") -> ir.Function:
        if (name, core) not in self._kernels:
            self._kernels[name, core] = self._find_kernel(self.full_name(name.strip()), core)
        return self._kernels[name, core]

    def facts(self, name: str, tiling_key: int | None = None) -> KernelFacts:
        if (name, tiling_key) not in self._facts:
            self._facts[name, tiling_key] = KernelFacts(partial(self.kernel, name), tiling_key)
        return self._facts[name, tiling_key]

    @property
    def origin(self) -> Source:
        """The source that this is a variant of, or itself."""
        return self._origin or self

    def variant(self, defines: Mapping[str, str]) -> Source:
        """As `with_defines`, but kept, so that launches share its parses."""
        if repr(defines) not in self._variants:
            made = self._variants[repr(defines)] = self.with_defines(defines)
            made._origin = self
        return self._variants[repr(defines)]

    def with_defines(self, defines: Mapping[str, str]) -> Source:
        """This file with more macros. The user's own take precedence."""
        return Source(self.path, replace(self.options, defines={**defines, **self.options.defines}), self.files)

    @property
    def tiling_key(self) -> int | None:
        """The one that it is compiled for."""
        key = re.fullmatch(r"(\d+)UL", self.options.defines.get("TILING_KEY_VAR", ""))
        return int(key[1]) if key else None

    def full_name(self, name: str) -> str:
        """A kernel's name, with whatever template arguments a subclass knows it to have."""
        return name

    def template_advice(self, base: str) -> str:
        """How to give a template kernel's arguments."""
        return f"as in '{base}<float>'"

    def struct(self, name: str) -> ir.Struct:
        checked_name(name)
        unit = self._unit("vector", f"static_assert(sizeof({name}) > 0); {name}* __asc_struct;\n")
        probe = _probe(unit, "__asc_struct")
        type = probe and unit.types.describe(probe.type.pointee)
        if not isinstance(type, ir.Struct):
            raise UsageError(f"{self.path} has no struct `{name}`")
        return type

    def followed_by(self, code: str, header: str) -> Source:
        """This source with more code after it, and with one of our headers before it."""
        options = replace(self.options, forced_includes=(HEADERS + header, *self.options.forced_includes))
        return Source(self.path, replace(options, suffix=f"{options.suffix}\n{code}"), files=self.files)

    def _unit(self, core: str, suffix: str) -> Unit:
        if core == "cube" and not self.depends_on_core:
            core = "vector"
        if (core, suffix) not in self._units and self._as_written:
            self._units[core, suffix] = self._reparsed(self._as_written._unit(core, suffix), core)
        if (core, suffix) not in self._units:
            options = replace(self.options, suffix=f"{self.options.suffix}\n{suffix}")
            linker = self._linker(core)
            unit = Unit(parse(self.path, self.text, options, self.files, core), self.path, options, linker)
            if macros := unit.errors.attribute_macros:  # each would cost a function the qualifiers before it
                options = replace(options, defines={f"{name}(...)": "" for name in macros} | dict(options.defines))
                unit = Unit(parse(self.path, self.text, options, self.files, core), self.path, options, linker)
                unit.errors.loose += macros.values()
            self._units[core, suffix] = unit
        return self._units[core, suffix]

    def _reparsed(self, first: Unit, core: str) -> Unit:
        """With a placeholder for each unknown type, if there is any."""
        if not first.errors.unknown_names:
            return first
        from ascinterp.frontend.unknown_types import UnknownTypes  # few sources need it

        unknown = UnknownTypes(first.parse, first.errors.unknown_names, bool(first.missing_includes))
        if not (changed := unknown.rewritten()):
            return first
        files = {**first.options.files, **changed, placeholders.HEADER: unknown.placeholders.header()}
        text = changed.get(os.path.abspath(self.path)) or first.parse.contents(self.path)  # with its suffix
        forced = (placeholders.HEADER, *first.options.forced_includes)
        options = replace(first.options, files=files, forced_includes=forced, suffix="")
        second = parse(self.path, text, options, Files(files), core)
        unit = Unit(second, self.path, options, placeholders=unknown.placeholders)
        unit.errors.keep(first.errors, unknown.placeholders.causes)
        return unit

    def _entry_points(self, core: str) -> list[ir.Function]:
        unit = self.unit(core)
        return [unit.declaration(cursor).function for cursor in unit.parse.definitions if "global" in cursor.marks]

    @cached_property
    def vector_functions(self) -> list[str]:
        """Those that can be launched alone."""
        return list(dict.fromkeys(map(_plain_name, self._lone_vfs())))

    def _lone_vfs(self) -> list[ir.Function]:
        unit = self.unit()
        return [unit.declaration(cursor).function for cursor in unit.parse.definitions if can_run_alone(cursor)]

    def _find_kernel(self, name: str, core: str) -> ir.Function:
        found = self._find_function(name, core)
        return found if "global" in found.qualifiers else kernel_around(found)

    def _find_function(self, name: str, core: str) -> ir.Function:
        _, base, arguments = checked_name(name)
        if arguments and (found := self._instantiate(name, core)):
            return found
        named = _named(self._entry_points(core), base) or _named(self._lone_vfs(), base)
        if not named:
            if broken := [problem for problem in self.unit(core).problems if problem.rule != "unsupported"]:
                raise KernelError(broken)
            names = [*self.kernels, *self.vector_functions]
            known = suggest(base, names) or (f"; it has {', '.join(self.kernels)}" if self.kernels else "")
            raise UsageError(f"{self.path} has no kernel `{base}`{known}")
        concrete = [function for function in named if "template" not in function.qualifiers]
        if not arguments and len(concrete) == 1:
            return concrete[0]
        full_name = _plain_name(named[0]) + (arguments or "<>")
        if found := self._instantiate(full_name, core):
            return found
        if len(concrete) == len(named):
            raise UsageError(f"the kernel `{base}` is " + ("not a template" if arguments else "overloaded"))
        if not arguments:
            raise UsageError(f"the kernel `{base}` is a template; give its arguments, {self.template_advice(base)}")
        errors = self.unit(core, [full_name]).parse.errors()
        causes = [note.message for error in errors if error.offset > len(self.text) for note in error.notes or (error,)]
        raise UsageError(f"cannot instantiate `{name}`" + (f": {causes[0]}" if causes else ""))

    def _instantiate(self, name: str, core: str) -> ir.Function | None:
        unit = self.unit(core, [name])
        probe = _probe(unit, "__asc_kernel0")
        address = probe and probe.initializer
        target = address and address.kind == kinds.UNARY and address.operands[0].referenced
        if not target or not (target.kind == kinds.FUNCTION and "global" in target.marks or can_run_alone(target)):
            return None
        return unit.declaration(target).function


def checked_name(name: str) -> tuple[str, str, str]:
    """The whole name, the part before its template arguments, and those."""
    found = _NAME.fullmatch(name)
    if not found or name.count("(") != name.count(")") or name.count("[") != name.count("]"):
        raise UsageError(f"{name[:80]!r} is not a name such as 'gelu' or 'gelu<float, 256>'")
    return name, found["base"], found["arguments"] or ""


def _sends_cube_away_first(code: bytes) -> bool:
    """Whether each kernel that it spells out does."""
    bodies = (rest.partition(b"{")[2].lstrip() for rest in code.split(b"__global__")[1:])
    return not _KERNEL_MACRO.search(code) and all(map(_CUBE_LEAVES.match, bodies))


def _named(functions: list[ir.Function], base: str) -> list[ir.Function]:
    return [function for function in functions if f"::{_plain_name(function)}".endswith(f"::{base}")]


def _plain_name(function: ir.Function) -> str:
    return function.qualified_name.partition("<")[0]


def _probe(unit: Unit, name: str) -> Cursor | None:
    """A variable that we appended to the source."""
    variables = (cursor for cursor in reversed(unit.parse.root.children) if cursor.kind == kinds.VARIABLE)
    return next((cursor for cursor in variables if cursor.name == name), None)
