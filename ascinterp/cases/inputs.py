"""Works out one launch's sizes and arguments. Each may use the others, in any order."""

import copy
import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ascinterp import ir
from ascinterp.cases import files
from ascinterp.cases.arrays import POISON, make_array, numbers
from ascinterp.cases.binding import check_blocks, check_element_type, check_list, null, parameters, roles
from ascinterp.cases.blame import blame
from ascinterp.cases.case import KEYS, SHAPELESS, Case, SweepPoint, misplaced
from ascinterp.cases.files import COMPLEX_PARTS, Data
from ascinterp.cases.omissions import omitted_fields, without_omitted
from ascinterp.cases.scopes import ByName, Lazy
from ascinterp.cases.structs import number, pack, unpack
from ascinterp.cases.threads import ThreadChoices, thread_choices
from ascinterp.cases.tiling import TYPE_KEY, as_built, struct_behind, structs_read, tiling_area
from ascinterp.cases.variants import any_instance, plain_key, spelled_types
from ascinterp.errors import UsageError
from ascinterp.frontend import Source
from ascinterp.golden.elements import MOST_ELEMENTS, TYPE_NAMES
from ascinterp.golden.formula import PARTS, Formula
from ascinterp.golden.syntax import quote
from ascinterp.interpreter.arguments import Allocation, Argument, OmittedField, PartialStruct, TensorList
from ascinterp.machine.dtypes import Array
from ascinterp.operators import entry_of, key_for, template_values, variant
from ascinterp.spec.chips import BLOCK_BYTES
from ascinterp.suggest import suggest

if TYPE_CHECKING:
    from ascinterp.cases.hosted import Held, Hosted
    from ascinterp.host_code import HostTiling

DEEPEST = 16  # definitions that wait on one another, and tables within tables
DEFAULT_WORKSPACE = 32 << 20
DECISIONS = ("blocks", "tiling_key", "workspace")  # what a tiling function may return beside the fields
_WORKSPACE = re.compile(r"(?i:work_?space)|^(work|ws)(_?(?i:gm))?$")
_REPEATED = re.compile(r"([^\[]+)\*\s*(\w+\s*\[.*)", re.DOTALL)


class Inputs:
    sums: tuple[str, ...] = ()  # names in `scope` whose values the kernel gets by adding up, with rounding

    def __init__(self, source: Source, kernel: ir.Function, case: Case, point: SweepPoint) -> None:
        """`kernel` gives the parameters. `self.source` becomes the variant that this launch needs."""
        self._source, self._kernel, self._case, self._point = source, kernel, case, point
        self._types = dict(parameters(kernel))
        self._roles = roles(source, list(self._types))
        self._hosted = self._host_code()
        self._check_names()
        self._values: dict[tuple[str, str], Any] = {}
        self._open: list[tuple[str, str]] = []
        self._arguments: dict[str, Argument] = {}
        self._patched: set[str] = set()
        self._padded: dict[str, Array] = {}  # the bytes of an input, with those that follow it
        self.arrays: dict[str, Data] = {}  # the tensors of a list are `x[0]`, `x[1]` and so on
        self.lists: dict[str, int] = {}  # the length of each
        self.aliases: dict[str, str] = {}  # the arrays that are another's memory, with its name

        self.sizes = {name: self._get("size", name) for name in point.sizes}
        self.tiling_key: int | None = self._get("setting", "tiling_key")
        for name in self._types:
            self._get("argument", name)
        order = list(self._types)
        self.arrays = dict(sorted(self.arrays.items(), key=lambda item: order.index(item[0].partition("[")[0])))
        for name in sorted(case.replaced.keys() - self._patched):
            raise UsageError(f"`{name}` is not known to hold a struct, so --arg cannot replace a field of it")
        self.arguments = [self._arguments[name] for name in self._types]
        self.blocks: int = self._get("setting", "blocks")
        self.threads = self._thread_choices()
        self.source = self._variant()

    @property
    def host_tiling(self) -> "HostTiling | None":
        """What the operator's own tiling gave, if the case left that to it."""
        return self._hosted.tiling if self._hosted and self._leaves_tiling else None

    @property
    def host_workspace(self) -> str | None:
        """The parameter whose size the operator's own tiling gave."""
        left = (name for name, role in self._roles.items() if role == "workspace" and name not in self._case.args)
        return next(left, None) if self.host_tiling else None

    @property
    def attrs(self) -> Mapping[str, Any]:
        return self._hosted.attrs if self._hosted else {}

    def scope(self, native: bool = False, sizes_first: bool = False) -> Mapping[str, Any]:
        """What an expression can name. With `native`, arrays keep their element type, for a Python function."""

        def kind_of(name: str) -> str:
            if name in self._point.sizes and (sizes_first or name not in self._types):
                return "size"
            return "argument" if name in self._types else "setting" if name == "blocks" else "attribute"

        def get(name: str) -> Any:
            value = self.arrays[name] if "[" in name else self._get(kind_of(name), name)
            if isinstance(value, Data) and value.is_complex and not native:
                return {part: value.values()[..., place] for place, part in enumerate(PARTS)}
            if isinstance(value, Data):
                return value.native() if native else value.values()
            return [get(f"{name}[{index}]") for index in range(len(value))] if isinstance(value, tuple) else value

        def names() -> list[str]:
            attributes = self._hosted.attribute_names if self._hosted else ()
            return list(dict.fromkeys([*self._point.sizes, *self._types, "blocks", *attributes]))

        return Lazy(names, get)

    def with_arrays(self, arrays: Mapping[str, Data]) -> "Inputs":
        """For a golden, which then sees these in place of the launch's own. There must be no tensor lists."""
        other = copy.copy(self)
        other.arrays = dict(arrays)
        held = (key for key, value in self._values.items() if isinstance(value, Data))
        other._values = self._values | {(kind, name): arrays[name] for kind, name in held if name in arrays}
        return other

    def is_workspace(self, name: str) -> bool:
        """By the operator's build, or by its name."""
        return self._roles.get(name) == "workspace" or _WORKSPACE.search(name) is not None

    def is_inferred(self, array: str) -> bool:
        """Whether InferShape gave this output its shape."""
        return self._hosted is not None and self._lacks_shape(array.partition("[")[0])

    @property
    def _leaves_tiling(self) -> bool:
        return any(role == "tiling" and name not in self._case.args for name, role in self._roles.items())

    def _lacks_shape(self, name: str) -> bool:
        spec = self._case.args[name].value if name in self._case.args else "out"
        return isinstance(spec, str) and spec not in self._types and SHAPELESS.fullmatch(spec) is not None

    def _host_code(self) -> "Hosted | None":
        """It takes a compiler, so a case that states everything does without."""
        entry = entry_of(self._source)
        tensors = zip(self._types, entry.tensors if entry else (), strict=False)
        lacks_output = any(tensor.is_output and self._lacks_shape(name) for name, tensor in tensors)
        is_asked = self._case.attrs or self._case.formats
        if not is_asked and not (entry and entry.definition.name and (self._leaves_tiling or lacks_output)):
            return None
        from ascinterp.cases.hosted import Hosted

        names = [name for name in self._types if self._roles.get(name) not in ("workspace", "tiling")]
        return Hosted(self._source, self._case, names, self._held, self.scope(sizes_first=True))

    def _held(self, name: str) -> "Held":
        value = self._get("argument", name)
        return value if isinstance(value, Data | tuple) else None

    def _check_names(self) -> None:
        signature = f"`{self._kernel.name}({', '.join(self._types)})`"
        for name in self._case.args:
            if name in KEYS and name not in self._types:
                raise misplaced(name, "args")
            if name not in self._types:
                raise UsageError(f"{signature} has no parameter `{name}`{suggest(name, self._types)}")
        for name in self._point.sizes:
            is_size = name in ("kernel", "source") or name == "blocks" and self._point.blocks is not None
            if name in KEYS and name not in self._types and not is_size:
                raise misplaced(name, "sizes")
        given = {*self._case.args, *(n for n in self._point.sizes if isinstance(self._types.get(n), ir.Scalar))}
        pointers = (name for name, type in self._types.items() if isinstance(type, ir.Pointer))
        given |= {name for name in pointers if self._hosted and self._hosted.may_omit(name)}
        if missing := [name for name in self._types if name not in given and self._roles.get(name) != "workspace"]:
            names = ", ".join(f"`{name}`" for name in missing)
            raise UsageError(f"{signature} needs {names}: add to [args], or pass --arg {missing[0]}=SPEC")

    def _get(self, kind: str, name: str) -> Any:
        key = (kind, name)
        if key not in self._values:
            if key in self._open:
                circle = " -> ".join(name for _, name in (*self._open[self._open.index(key) :], key))
                raise UsageError(f"`{name}` depends on itself: {circle}")
            if len(self._open) > DEEPEST:
                raise UsageError(f"more than {DEEPEST} definitions wait on one another")
            self._open.append(key)
            with blame(name if kind == "setting" else f"{kind} `{name}`"):
                self._values[key] = self._work_out(kind, name)
            self._open.pop()
        return self._values[key]

    def _work_out(self, kind: str, name: str) -> Any:
        if kind == "setting":
            return self._blocks() if name == "blocks" else self._tiling_key()
        if kind == "size":
            size = self._point.sizes[name]
            return size if size in TYPE_NAMES or size in COMPLEX_PARTS else self._number(size, self._case.folder)
        if kind == "attribute":
            return self.attrs[name]
        if kind == "function for":
            return self._call(name)
        type = self._types[name]
        spec, folder = self._case.args.get(name) or (self._implied(name), Path())
        if self._hosted and name in self._case.args and self._lacks_shape(name):
            spec = self._hosted.spec_for(name)
        if isinstance(type, ir.Scalar):
            self._arguments[name] = number(name, type, self._field(type, spec, folder))
            return self._arguments[name]
        if _is_function(spec):
            spec = self._get("function for", name)
        elif isinstance(spec, str) and not isinstance(type, ir.Pointer):
            spec = make_array(name, spec, folder, {}, self._case.seed).raw
        if not isinstance(type, ir.Pointer):
            self._arguments[name] = raw, omitted = self._struct(name, type, spec, folder)
            return without_omitted(name, unpack(type, raw), omitted)
        return self._pointer(name, type, spec, folder)

    def _call(self, name: str) -> Any:
        spec, folder = self._case.args[name]
        result = files.call(spec, folder, self._for_function())
        if self._is_tiling(name) and not isinstance(result, Mapping | bytes | bytearray | np.ndarray | np.void):
            raise UsageError(f"{spec} must return a dict of fields, or bytes, not {type(result).__name__}")
        took_default = self._point.blocks is None and ("setting", "blocks") in self._values
        if took_default and self._is_tiling(name) and isinstance(result, Mapping) and result.get("blocks", 1) != 1:
            raise UsageError(f"{spec} both takes `blocks` and decides it: take a size such as `cores` instead")
        return result

    def _implied(self, name: str) -> Any:
        role = self._roles.get(name)
        if self._hosted and self._leaves_tiling and role in ("workspace", "tiling"):
            return self._hosted.workspace if role == "workspace" else self._hosted.tiling.data
        if role != "workspace":
            is_size = isinstance(self._types[name], ir.Scalar)
            return self._hosted.spec_for(name) if self._hosted and not is_size else self._get("size", name)
        size = self._decided("workspace")
        return f"uint8[{DEFAULT_WORKSPACE if size is None else size}] scratch"

    def _decided(self, what: str) -> Any:
        """One of DECISIONS, if the host code or a tiling function gives it."""
        if tiling := self.host_tiling:
            return tiling.blocks if what == "blocks" else tiling.key
        for name, (spec, _) in self._case.args.items():
            is_tiling = self._is_tiling(name) and ("function for", name) not in self._open
            if is_tiling and _is_function(spec) and isinstance(result := self._get("function for", name), Mapping):
                return result.get(what)
        return None

    def _is_tiling(self, name: str) -> bool:
        return self._roles.get(name) == "tiling" or "tiling" in name.lower()

    def _blocks(self) -> int:
        spec = self._decided("blocks") if self._point.blocks is None else self._point.blocks
        blocks = thread_choices(self._numbers_of("grid", self._case.grid), None, None).blocks(self._numbers(spec))
        return check_blocks(1 if blocks is None else blocks)

    def _thread_choices(self) -> ThreadChoices:
        case, tiling = self._case, self.host_tiling
        dynamic_ub = case.dynamic_ub
        if dynamic_ub is None and tiling and tiling.local_memory:
            dynamic_ub = tiling.local_memory
        specs = {"grid": case.grid, "threads": case.threads, "dynamic_ub": dynamic_ub}
        return thread_choices(*(self._numbers_of(key, spec) for key, spec in specs.items()))

    def _numbers_of(self, key: str, spec: Any) -> Any:
        with blame(key):
            return self._numbers(spec)

    def _numbers(self, spec: Any) -> Any:
        """Of a setting that is absent, one number or several."""
        if isinstance(spec, tuple):
            return list(map(self._numbers, spec))
        return None if spec is None else self._number(spec, self._case.folder)

    def _tiling_key(self) -> int | None:
        spec = self._decided("tiling_key") if self._case.tiling_key is None else self._case.tiling_key
        if isinstance(spec, Mapping):
            return key_for(self._source, {name: self._template_key(name, value) for name, value in spec.items()})
        if (key := plain_key(self._source, spec)) is not None:
            return key
        return None if spec is None else int(number("tiling_key", ir.UINT64, self._number(spec, self._case.folder)))

    def _template_key(self, name: str, spec: Any) -> Any:
        if not isinstance(spec, str) or spec in TYPE_NAMES or spec in template_values(self._source).get(name, ()):
            return spec
        return self._get("size", spec) if spec in self._point.sizes else self._number(spec, self._case.folder)

    def _variant(self) -> Source:
        """A key that is worked out from the tiling's fields cannot also choose their struct."""
        key = None if ("setting", "tiling_key") in self._open else self._get("setting", "tiling_key")
        names = list(self._types)
        made = {names.index(name.partition("[")[0]): data.type_name for name, data in self.arrays.items()}
        return variant(self._source, key, made | spelled_types(names, self._case, self._point.sizes))

    def _built_kernel(self) -> tuple[Source, ir.Function]:
        source = self._variant()
        if source is self._source:
            return source, self._kernel
        return source, any_instance(source, self._case.kernel or self._kernel.qualified_name.partition("<")[0])

    def _list(self, name: str, specs: Any, folder: Path) -> tuple[Data, ...]:
        if isinstance(specs, str):
            count, each = _REPEATED.findall(specs)[0]
            check_list(name, length := int(number("the count", ir.INT64, self._number(count, folder))))
            specs = [each] * length
        check_list(name, len(specs))
        tensors, total = {}, 0
        for index, spec in enumerate(specs):
            key = f"{name}[{index}]"
            tensors[key] = data = self._as_allocated(key, self._array(key, spec, folder, index=index))
            if (total := total + data.size) > MOST_ELEMENTS:
                raise UsageError(f"a list may have {MOST_ELEMENTS:,} elements in all")
        self.arrays |= tensors
        self.lists[name] = len(tensors)
        allocations = [self._allocation(key, data) for key, data in tensors.items()]
        self._arguments[name] = TensorList(name, allocations, [data.declared_shape for data in tensors.values()])
        return tuple(tensors.values())

    def _allocation(self, name: str, data: Data) -> Allocation:
        is_cleared = self._hosted is not None and self._hosted.clear(name.partition("[")[0], data)
        whole = self._padded.get(name, data.raw)
        unwritten = data.starts_unwritten and not is_cleared
        return Allocation(name, whole, unwritten=unwritten, padding=whole.size - data.raw.size)

    def _as_allocated(self, name: str, data: Data) -> Data:
        """A framework's allocator leaves room behind a tensor, which a copy of whole blocks may read."""
        has_ragged_rows = (data.shape or (1,))[-1] * data.dtype.bits % (8 * BLOCK_BYTES)
        if not (self._hosted and self._leaves_tiling and data.role == "in" and data.size and has_ragged_rows):
            return data
        self._padded[name] = np.concatenate([data.raw, np.full(BLOCK_BYTES - 1, POISON, np.uint8)])
        return data._replace(raw=self._padded[name][: data.raw.size])

    def _array(self, name: str, spec: Any, folder: Path, **more: int) -> Data:
        if isinstance(spec, Data):
            return spec
        if isinstance(spec, str):
            names: Any = self.scope(sizes_first=True)
            return make_array(name, spec, folder, ChainMap(more, names), self._case.seed)
        if isinstance(spec, np.ndarray) and not spec.dtype.names:
            return files.data_of(spec, "the function's result")
        if isinstance(spec, bytes | bytearray | np.ndarray | np.void):
            raw = bytes(spec) if isinstance(spec, bytes | bytearray) else spec.tobytes()
            return files.data_of(np.frombuffer(raw, np.uint8), "the function's result")
        raise UsageError(
            "a pointer takes an array such as `float32[n] normal`, a file, a list of these, a table of fields or `null`"
        )

    def _tiling_bytes(self, name: str, raw: bytes) -> Any:
        """An operator's tiling from a dump or from its host code. Its size tells which struct names its fields."""
        source, kernel = self._built_kernel()
        padded = raw.ljust(tiling_area(kernel), b"\0") if self._leaves_tiling else as_built(source, kernel, raw)
        structs = sorted(structs_read(kernel), key=lambda struct: abs(struct.size - len(raw)))
        padded = self._patch(name, structs[0], padded) if structs else padded
        is_short = self._leaves_tiling and len(raw) < len(padded)  # only what the host code set reaches the chip
        omitted = [OmittedField(f"{name}[{len(raw)}:]", len(raw), len(padded))] * is_short
        self._arguments[name] = Allocation(name, np.frombuffer(bytearray(padded), np.uint8), omitted=omitted)
        return unpack(structs[0], padded) if structs else raw

    def _shared(self, name: str, other: str) -> Any:
        """A second parameter for the same memory, as the output of an operator that works in place is."""
        value = self._get("argument", other)
        self._arguments[name] = self._arguments[other]
        if other in self.lists:
            self.lists[name] = self.lists[other]
        for key in [key for key in self.arrays if key.partition("[")[0] == other]:
            alias = name + key.removeprefix(other)
            self.arrays[alias], self.aliases[alias] = self.arrays[key], self.aliases.get(key, key)
        return value

    def _pointer(self, name: str, type: ir.Pointer, spec: Any, folder: Path) -> Any:
        if spec is None or (isinstance(spec, str) and spec.strip() in ("null", "nullptr")):
            self._arguments[name] = null(name)
            return 0
        if isinstance(spec, str) and isinstance(self._types.get(spec), ir.Pointer):
            return self._shared(name, spec)
        role = self._roles.get(name)
        is_list = isinstance(spec, list | tuple) and not isinstance(spec, Data)
        if is_list or isinstance(spec, str) and _REPEATED.fullmatch(spec):
            return self._list(name, spec, folder)
        if role == "list":
            raise UsageError('the operator declares a tensor list: write ["SPEC", "SPEC"] or "2 * float32[n] normal"')
        if isinstance(spec, Mapping):
            source, kernel = self._built_kernel()
            struct = struct_behind(source, kernel, type, {key: spec[key] for key in spec if key not in DECISIONS})
            raw, omitted = self._struct(name, struct, spec, folder)
            raw = as_built(source, kernel, raw) if role == "tiling" else raw
            self._arguments[name] = Allocation(name, np.frombuffer(bytearray(raw), np.uint8), omitted=omitted)
            return without_omitted(name, unpack(struct, raw), omitted)
        data = self._array(name, spec, folder)
        is_untyped = not isinstance(type.pointee, ir.Struct)
        is_tiling = role == "tiling" or is_untyped and name in self._case.replaced and self._is_tiling(name)
        if is_tiling and data.dtype.name == "uint8" and data.role == "in":
            return self._tiling_bytes(name, data.raw.tobytes())
        if isinstance(spec, str) and "[" not in spec and data.type_name != "uint8":
            check_element_type(name, type, data.type_name, f"write `TYPE[SHAPE] {spec}` to state the type", True)
        self.arrays[name] = data = self._as_allocated(name, data)
        self._arguments[name] = self._allocation(name, data)
        if isinstance(type.pointee, ir.Struct) and data.raw.size == type.pointee.size and data.role == "in":
            data.raw[:] = np.frombuffer(self._patch(name, type.pointee, data.raw.tobytes()), np.uint8)
            return unpack(type.pointee, data.raw.tobytes())
        return data

    def _struct(self, name: str, type: ir.Type, spec: Any, folder: Path) -> PartialStruct:
        if isinstance(spec, Mapping) and isinstance(type, ir.Struct):
            others = {TYPE_KEY, *(DECISIONS if _is_function(self._case.args[name].value) else ())}
            others -= {field.name for field in type.named_fields()}
            spec = {key: value for key, value in spec.items() if key not in others}
        value = self._field(type, spec, folder)
        raw = self._patch(name, type, pack(name, type, value))
        replaced = self._field(type, self._case.replaced.get(name, value), Path())
        return PartialStruct(raw, omitted_fields(name, type, value, replaced))

    def _patch(self, name: str, type: ir.Type, raw: bytes) -> bytes:
        """With the fields that flags replace."""
        if name not in self._case.replaced:
            return raw
        self._patched.add(name)
        return pack(name, type, self._field(type, self._case.replaced[name], Path()), over=raw)

    def _field(self, type: ir.Type | None, spec: Any, folder: Path) -> Any:
        """Evaluate the expressions in a value, as far as its type goes. `pack` says what does not fit."""
        if isinstance(spec, Mapping) and isinstance(type, ir.Struct):
            types = {field.name: field.type for field in type.named_fields()}
            return {key: self._field(types.get(key), value, folder) for key, value in spec.items()}
        if isinstance(spec, list) and isinstance(type, ir.ArrayType):
            return [self._field(type.element, value, folder) for value in spec]
        if not isinstance(spec, str) or type is None:
            return spec
        if isinstance(type, ir.Enum) and spec in type.names.values():
            return spec
        if isinstance(type, ir.ArrayType):
            return Formula(self.scope(sizes_first=True)).evaluate(spec).tolist()
        return self._number(spec, folder)

    def _number(self, spec: Any, folder: Path) -> int | float:
        if not isinstance(spec, str):
            if not isinstance(spec, int | float | np.number | np.bool_):
                raise UsageError(f"expected a number, not {type(spec).__name__}")
            return int(spec) if isinstance(spec, int | np.integer) else float(spec)
        if files.names_function(spec):
            value = numbers(files.call(spec, folder, self._for_function()), spec)
        elif "[" in spec and spec.partition("[")[0].strip() not in self.scope():
            value = np.empty(0)
        else:
            value = Formula(self.scope(sizes_first=True)).evaluate(spec)
        if value.size != 1:
            raise UsageError(f"expected one number, and {quote(spec)} is an array")
        result: int | float = value.item()
        return int(result) if result and float(result).is_integer() and abs(result) < 1 << 53 else result

    def _for_function(self) -> Mapping[str, Any]:
        """A function with **keywords gets the sizes; anything else it must ask for by name."""
        return ByName(self.scope(native=True, sizes_first=True), [n for n in self._point.sizes if self._is_ready(n)])

    def _is_ready(self, size: str) -> bool:
        return ("size", size) in self._values


def _is_function(spec: Any) -> bool:
    return isinstance(spec, str) and "[" not in spec and files.names_function(spec)
