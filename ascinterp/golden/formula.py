"""Evaluates a formula on arrays."""

import math
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from pycparser import c_ast

from ascinterp.errors import UsageError
from ascinterp.golden.arithmetic import (
    BINARY,
    CONSTANTS,
    FUNCTIONS,
    UNARY,
    WIDEST_INTEGER,
    FormulaFunction,
    check_size,
    select,
    whole,
)
from ascinterp.golden.elements import TYPE_NAMES, cast, is_integer, tidy
from ascinterp.golden.syntax import (
    CAST,
    NAME,
    OMITTED,
    SLICE,
    FormulaError,
    Statement,
    parse,
    possible_divisions,
    quote,
)
from ascinterp.machine.dtypes import Array
from ascinterp.suggest import suggest

PARTS = ("real", "imag")
_TESTS = ("<", "<=", ">", ">=", "==", "!=", "&&", "||", "!", "bool", "isnan", "isinf", "isfinite", "signbit")
_REARRANGEMENTS = ("reshape", "transpose", "repeat", "concat")
# What people bring from NumPy and PyTorch.
_INSTEAD = {"where": "c ? a : b", "maximum": "fmax(a, b)", "minimum": "fmin(a, b)", "relu": "max(x, 0)"}
_INSTEAD |= {"softmax": "exp(x) / sum(exp(x))", "square": "x * x", "dot": "matmul(a, b)"}


class Formula:
    """The state of one evaluation. `names` gives numbers, arrays, and mappings for structs."""

    def __init__(
        self,
        names: Mapping[str, Any],
        shapes: Mapping[str, tuple[int, ...]] = {},
        functions: Mapping[str, FormulaFunction] = {},
        lists: Mapping[str, int] = {},
        place: int | None = None,
        booleans: Container[str] = (),
        complexes: Container[str] = (),
    ) -> None:
        """`lists` gives the length of each tensor list. With `place`, a list's name means that one of its tensors."""
        self.names, self.lists, self.place = names, lists, place
        self.booleans = booleans  # the names of arrays of bool
        self.complexes = complexes  # each is read as a struct of PARTS, and assigned with a last axis for them
        self.shapes = shapes  # of the outputs, which have no value until they are assigned
        self.functions = {**FUNCTIONS, **functions}
        self.assigned: dict[str, Array] = {}
        self.masks: set[str] = set()  # the assigned names that hold truth values
        self.covered: dict[str, Array] = {}  # for an output that is assigned only in part, which elements
        self.unread: dict[str, None] = {}  # the assigned names that nothing has used since, in order
        self.readings: list[str] = []  # where C and NumPy differ, how the formula was understood
        self.bare: Any = None  # the value of a last statement that assigns nothing

    def run(self, text: str) -> None:
        statements = self._parse(text)
        for statement in statements:
            with _blame(statement):
                if isinstance(statement.tree, c_ast.Assignment):
                    self._assign(statement.tree)
                elif statement is statements[-1]:
                    self.bare = self._value(statement.tree)
                else:
                    raise FormulaError("this assigns nothing")

    def evaluate(self, text: str) -> Array:
        """The value of one expression."""
        statements = self._parse(text)
        if len(statements) != 1:
            raise UsageError(f"{quote(text)}: expected one expression")
        with _blame(statements[0]):
            return self._value(statements[0].tree)

    def apply(self, name: str, function: FormulaFunction, *values: Array, **keywords: Array) -> Array:
        """Every operation goes through here, so that a subclass can follow it."""
        return function(*values, **keywords)

    def _parse(self, text: str) -> list[Statement]:
        known = (self.names, self.functions, CONSTANTS, TYPE_NAMES)
        for line, word in possible_divisions(text):
            if not word.isidentifier() or any(word in names for names in known) or word in assigned_names(text):
                raise UsageError(
                    f"{quote(line)}: `//` may be Python's division or C's comment; "
                    "write floor(a / b) to divide, or start the comment with `#`"
                )
        return parse(text)

    def _binary(self, symbol: str, a: Array, b: Array) -> Array:
        result = self.apply(symbol, BINARY[symbol], a, b)
        if symbol == "%" and ((a < 0) != (b < 0)).any():
            self.readings.append("`%` has the sign of its left side, as in C; NumPy's is (a % b + b) % b")
        return result

    def _assign(self, node: Any) -> None:
        value = self._value(node.rvalue)
        if node.op != "=":
            value = self._binary(node.op[:-1], self._value(node.lvalue), value)
        if isinstance(node.lvalue, c_ast.StructRef) and self._name(node.lvalue.name) in self.complexes:
            self._assign_part(self._name(node.lvalue.name), node.lvalue.field.name.removeprefix(NAME), value)
            return
        is_part = isinstance(node.lvalue, c_ast.ArrayRef) and not self._name(node.lvalue)
        target = node.lvalue.name if is_part else node.lvalue
        if not (name := self._name(target)):
            raise FormulaError("only a name, or a part of one, can be assigned")
        if name in self.complexes:
            raise FormulaError(f"`{name}` is complex: assign `{name}.real` and `{name}.imag`")
        if target is node.lvalue:
            self.covered.pop(name, None)
            is_mask = self._is_mask(node.rvalue) and (node.op == "=" or node.op[0] in "&|^" and self._is_mask(target))
            (self.masks.add if is_mask else self.masks.discard)(name)
            self.assigned[name], self.unread[name] = value, None
            return
        if name in self.shapes and name not in self.assigned:
            self.assigned[name] = np.zeros(self.shapes[name], np.int64)
            self.covered[name] = np.zeros(self.shapes[name], bool)
        old = self._value(target)
        index = self._index(node.lvalue.subscript, old.shape)

        def merged(old: Array, part: Array) -> Array:
            new = old.astype(np.result_type(old, part) if is_integer(old) and is_integer(part) else np.float64)
            new[(*index, ...)] = part  # with the ellipsis, even one element is assigned as an array
            return tidy(new)

        self.assigned[name], self.unread[name] = self.apply("assign", merged, old, value), None
        if name in self.covered:
            self.covered[name][index] = True

    def _assign_part(self, name: str, part: str, value: Array) -> None:
        place = _field(dict(zip(PARTS, range(2), strict=True)), part)
        if name in self.shapes and name not in self.assigned:
            self.assigned[name], self.covered[name] = np.zeros(self.shapes[name]), np.zeros(self.shapes[name], bool)
        self.assigned[name] = pairs = np.stack(list(self._lookup(name).values()), axis=-1)
        pairs[..., place] = value
        if name in self.covered:
            self.covered[name][..., place] = True

    def _name(self, node: Any) -> str:
        """The variable that a node names, if any. One tensor of a list is a variable, such as `x[0]`."""
        if isinstance(node, c_ast.ID):
            name: str = node.name.removeprefix(NAME)
            return name if self.place is None or name not in self.lists else self._tensor(name, self.place)
        if isinstance(node, c_ast.ArrayRef) and isinstance(node.name, c_ast.ID) and self._name(node.name) in self.lists:
            first, *others = self._index(node.subscript)
            if not others and not isinstance(first, slice) and not first.ndim:
                return self._tensor(self._name(node.name), int(first))
        return ""

    def _tensor(self, name: str, index: int) -> str:
        if not -self.lists[name] <= index < self.lists[name]:
            raise FormulaError(f"the list `{name}` has no tensor {index}: its length is {self.lists[name]}")
        return f"{name}[{index % self.lists[name]}]"

    def _value(self, node: Any) -> Array:
        value = self._object(node)
        if isinstance(value, Mapping):
            raise FormulaError(f"a struct is not a number; name a field, such as `.{next(iter(value), '')}`")
        if isinstance(value, list) and len({np.shape(item) for item in value}) > 1:
            raise FormulaError("the tensors of this list differ in shape, so they cannot be one array; pick one by [i]")
        value = np.asarray(value)
        if value.dtype == object and value.size and isinstance(value.flat[0], Mapping):
            raise FormulaError("a list of structs is not a number")
        return tidy(value)

    def _object(self, node: Any) -> Any:
        match node:
            case c_ast.Constant():
                return _literal(node.value)
            case c_ast.ID() | c_ast.ArrayRef() if name := self._name(node):
                return self._lookup(name)
            case c_ast.BinaryOp():
                return self._chain(node)
            case c_ast.UnaryOp() if node.op in UNARY:
                if node.op == "~" and self._is_mask(node.expr):
                    raise FormulaError("`~` of a truth value is -1 or -2 in C, and its opposite in NumPy; write `!`")
                return self.apply(node.op, UNARY[node.op], self._value(node.expr))
            case c_ast.TernaryOp():
                condition = self._value(node.cond)
                if condition.ndim == 0:  # as in C, the other side may be meaningless
                    return self._value(node.iftrue if condition else node.iffalse)
                return self.apply("?:", select, condition, self._value(node.iftrue), self._value(node.iffalse))
            case c_ast.Cast():
                dtype = TYPE_NAMES[node.to_type.type.type.name.removeprefix(NAME)]
                return self.apply("cast", lambda x: cast(x, dtype), self._value(node.expr))
            case c_ast.FuncCall() if isinstance(node.name, c_ast.ID):
                return self._call(node.name.name, node.args.exprs if node.args else [])
            case c_ast.ArrayRef():
                return self._element(self._object(node.name), node.subscript)
            case c_ast.StructRef():
                return _field(self._object(node.name), node.field.name.removeprefix(NAME))
            case c_ast.Assignment():
                raise FormulaError("an assignment must be a statement of its own")
        raise FormulaError("this is not an expression that a formula can have")

    def _chain(self, node: Any) -> Array:
        """A long sum nests to the left, and is followed without recursion."""
        steps = []
        while isinstance(node, c_ast.BinaryOp):
            steps.append(node)
            node = node.left
        value = self._value(node)
        for step in reversed(steps):
            value = self._binary(step.op, value, self._value(step.right))
        return value

    def _lookup(self, name: str) -> Any:
        self.unread.pop(name, None)
        if name in self.assigned and name in self.complexes:
            return dict(zip(PARTS, np.moveaxis(self.assigned[name], -1, 0), strict=True))
        if name in self.assigned:
            return self.assigned[name]
        if name in self.shapes:
            raise FormulaError(f"`{name}` is an output, and has no value until it is assigned")
        if name == "index" and self.place is not None:
            return self.place
        if "[" in name:
            return self.names[name]
        for scope in (self.names, CONSTANTS):
            if name in scope:
                return scope[name]
        known = [*self.names, *self.assigned]
        raise FormulaError(f"`{name}` is not defined{suggest(name, known)}")

    def _call(self, spelling: str, nodes: list[Any]) -> Array:
        name = spelling.removeprefix(NAME)
        operation = name if name in self.functions else name.removesuffix("f")
        function: FormulaFunction | None = self.functions.get(operation)
        if spelling.startswith(CAST):
            name, operation = spelling.removeprefix(CAST), "cast"
            function = lambda x: cast(x, TYPE_NAMES[name])  # noqa: E731
        if function is None:
            advice = f"; write {_INSTEAD[name]}" if name in _INSTEAD else suggest(name, self.functions)
            raise FormulaError(f"there is no function `{name}`{advice}")
        values, keywords = [], {}
        for node in nodes:
            if isinstance(node, c_ast.Assignment) and node.op == "=" and isinstance(node.lvalue, c_ast.ID):
                keywords[node.lvalue.name.removeprefix(NAME)] = self._value(node.rvalue)
            else:
                values.append(self._value(node))
        if name in ("max", "min") and len(values) == 2 == len(nodes):
            self._check_not_axis(name, values, nodes[1])
        try:
            return self.apply(operation, function, *values, **keywords)
        except TypeError:
            given = ", ".join(["_"] * len(values) + [f"{keyword}=_" for keyword in keywords])
            raise FormulaError(f"`{name}` cannot be called as {name}({given})") from None

    def _check_not_axis(self, name: str, values: list[Array], node: Any) -> None:
        """`max(x, 1)` compares in C, and names an axis in NumPy. `max(x, 0)` is a ReLU to nearly everyone."""
        x, second = values
        literal = node.expr if isinstance(node, c_ast.UnaryOp) else node
        if not (isinstance(literal, c_ast.Constant) and is_integer(second) and -x.ndim <= second < x.ndim):
            return
        if second:
            raise FormulaError(
                f"`{name}(_, {second})` is ambiguous: write {name}(_, axis={second}) to reduce along that axis, "
                f"or f{name}(_, {second}) to compare with the number"
            )
        self.readings.append(f"`{name}(_, 0)` compares with zero; `{name}(_, axis=0)` would reduce")

    def _index(self, node: Any, shape: tuple[int, ...] = ()) -> tuple[Any, ...]:
        index: list[Any] = []
        for item in node.exprs if isinstance(node, c_ast.ExprList) else [node]:
            if isinstance(item, c_ast.FuncCall) and getattr(item.name, "name", "") == SLICE:
                if len(item.args.exprs) > 3:
                    raise FormulaError("a slice is start:stop or start:stop:step")
                bounds = [None if getattr(n, "name", "") == OMITTED else whole(self._value(n)) for n in item.args.exprs]
                index.append(slice(*bounds))
                continue
            value = self._value(item)
            if value.ndim and self._is_mask(item):
                if value.shape != (axes := shape[len(index) : len(index) + value.ndim]):
                    raise FormulaError(
                        f"a mask of shape {list(value.shape)} cannot select from axes of {list(axes)}; "
                        "to index by 0 and 1, cast it to (int)"
                    )
                index += value.nonzero()
                continue
            if not is_integer(value) and (value != np.trunc(value)).any():
                raise FormulaError("an index is not a whole number; division is real, so use floor(a / b)")
            index.append(value.astype(np.int64))
        check_size(*(item.shape for item in index if not isinstance(item, slice)))
        return tuple(index)

    def _is_mask(self, node: Any) -> bool:
        """Whether it gives truth values. They are held as 0 and 1, as in C, but select where they index."""
        while isinstance(node, c_ast.BinaryOp) and node.op in ("&", "|", "^"):
            if not self._is_mask(node.right):
                return False
            node = node.left
        match node:
            case c_ast.ID() | c_ast.ArrayRef() if name := self._name(node):
                return name in self.masks if name in self.assigned else name in self.booleans
            case c_ast.BinaryOp() | c_ast.UnaryOp():
                return node.op in _TESTS
            case c_ast.TernaryOp():
                return self._is_mask(node.iftrue) and self._is_mask(node.iffalse)
            case c_ast.Cast():
                return TYPE_NAMES[node.to_type.type.type.name.removeprefix(NAME)].kind == "bool"
            case c_ast.ArrayRef():
                return self._is_mask(node.name)
            case c_ast.FuncCall() if isinstance(node.name, c_ast.ID) and node.args:
                name = node.name.name.removeprefix(CAST).removeprefix(NAME)
                return name in _TESTS or name in _REARRANGEMENTS and self._is_mask(node.args.exprs[0])
        return False

    def _element(self, base: Any, subscript: Any) -> Any:
        if isinstance(base, Mapping):
            raise FormulaError("a struct has fields, not elements")
        base = np.asarray(base)
        index = self._index(subscript, base.shape)
        gathered = [item.shape for item in index if not isinstance(item, slice)]
        kept = [n for axis, n in enumerate(base.shape) if axis >= len(index) or isinstance(index[axis], slice)]
        check_size((*np.broadcast_shapes(*gathered), *kept))
        if base.dtype.kind != "f":
            return base[index]
        return self.apply("part", lambda x: np.asarray(x[index]), base)


def assigned_names(text: str) -> list[str]:
    """Those that a formula assigns as a whole."""
    targets = (s.tree.lvalue for s in parse(text) if isinstance(s.tree, c_ast.Assignment))
    return [target.name.removeprefix(NAME) for target in targets if isinstance(target, c_ast.ID)]


def _field(struct: Any, name: str) -> Any:
    if not isinstance(struct, Mapping):
        raise FormulaError(f"only a struct has fields such as `.{name}`")
    if name not in struct:
        raise FormulaError(f"the case gives no field `{name}`{suggest(name, struct)}")
    return struct[name]


def _literal(text: str) -> int | float:
    """Suffixes are allowed, so that code can be pasted, and change nothing."""
    if text[:2] in ("0x", "0X"):
        number = int(text.rstrip("uUlL"), 16)
    elif (digits := text.rstrip("uUlLfF")).isdigit():
        number = int(digits)
        if digits[0] == "0" and number > 7:
            raise FormulaError(f"`{text}` is octal in C; write it without the leading zero, or in hexadecimal")
    else:
        return float(digits)
    if math.log2(number + 1) > WIDEST_INTEGER:
        raise FormulaError(f"an integer may have {WIDEST_INTEGER} bits")
    return number


@contextmanager
def _blame(statement: Statement) -> Iterator[None]:
    """NumPy's own complaints about a shape or an index are clear once they have the statement beside them."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (FormulaError, ValueError, IndexError, OverflowError) as error:
        raise UsageError(f"{quote(statement.text)}: {error}") from None
    except RecursionError:
        raise UsageError(f"{quote(statement.text)}: too deeply nested; split it into statements") from None
    except MemoryError:
        raise UsageError(f"{quote(statement.text)}: the result does not fit in memory") from None
