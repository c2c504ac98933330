"""Works out a parsed expression in a scope, by the rules of C++. Nothing of it is ever run, as Python or otherwise."""

from dataclasses import replace
from typing import Any

from ascinterp import ir
from ascinterp.debug.scope import NameScope
from ascinterp.debug.syntax import OMITTED, Phrase, parse
from ascinterp.debug.values import (
    ElementAt,
    Elements,
    InMemory,
    Inspected,
    InVariable,
    NumberValue,
    ObjectValue,
    PointerTo,
    scalar_for,
)
from ascinterp.golden.elements import TYPE_NAMES
from ascinterp.inspection.variables import Unreadable, apply_binary, apply_unary, convert, plain
from ascinterp.machine.numbers import UninitValue
from ascinterp.ops.registry import find_operation
from ascinterp.suggest import suggest

_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")
_WORDS = {"true": (ir.BOOL, True), "false": (ir.BOOL, False), "nullptr": (ir.UINT64, 0)}
_ABOUT_THE_CORE = ("GetBlockIdx", "GetBlockNum", "GetSubBlockIdx", "GetSubBlockNum", "get_block_idx")
_OLD_NAMES = {"block_idx": "get_block_idx", "block_num": "GetBlockNum"}


def evaluate(text: str, scope: NameScope) -> Inspected:
    return _Evaluation(scope).value(parse(text))


def is_true(text: str, scope: NameScope) -> bool:
    """A value that nothing wrote makes no condition true."""
    value = _as_number(evaluate(text, scope))
    return not value.is_undefined and bool(value.number)


class _Evaluation:
    def __init__(self, scope: NameScope) -> None:
        self.scope = scope

    def value(self, term: Phrase) -> Inspected:
        kind, text, operands = term
        match kind:
            case "number":
                return _literal(text)
            case "name":
                return self._name(text)
            case "array":
                return self.scope.array(text)
            case "member":
                return _member(self.value(operands[0]), text)
            case "index":
                return self._index(term)
            case "call":
                return self._call(operands[0], operands[1:])
            case "cast":
                return self._cast(text, self.value(operands[0]))
            case "unary":
                return self._unary(text, self.value(operands[0]))
            case "?":
                return self.value(operands[1 if _as_written(self.value(operands[0])).number else 2])
            case "binary":
                return self._binary(text, *operands)
        raise Unreadable("a slice belongs in `[...]`")

    def _integer(self, term: Phrase) -> int:
        return _as_index(self.value(term))

    def _name(self, name: str) -> Inspected:
        if name in _WORDS:
            return NumberValue(*_WORDS[name])
        if name in _OLD_NAMES and name not in self.scope.names():
            return self._call(Phrase("name", _OLD_NAMES[name]), ())
        return self.scope.find(name)

    def _index(self, term: Phrase, is_outermost: bool = True) -> Inspected:
        base, index = term.operands
        whole = self._index(base, is_outermost=False) if base.kind == "index" else self.value(base)
        if isinstance(whole, Elements) and is_outermost and base.kind != "index":
            whole = whole.flat()  # a lone index counts through all the axes, as in the kernel
        if index.kind != "slice":
            return whole.element(self._integer(index))
        whole = (whole.elements() or whole) if isinstance(whole, PointerTo) else whole
        first, last = index.operands
        start = 0 if first is OMITTED else self._integer(first)
        end = whole.length if last is OMITTED else self._integer(last)
        if isinstance(whole, Elements):
            return whole.sliced(start, end)
        if isinstance(whole, ObjectValue) and isinstance(whole.type, ir.ArrayType):
            if not 0 <= start <= end <= whole.length:
                raise Unreadable(f"{start:,}:{end:,} is outside 0:{whole.length:,}")
            whole = PointerTo(self.scope, whole.variables, whole.spot, whole.type.element)
        if not isinstance(whole, PointerTo) or end < start:
            raise Unreadable(f"a `{whole.type_name}` has no such slice")
        array = ir.array_of(whole.pointee, end - start)
        return ObjectValue(self.scope, whole.variables, whole.moved(start).pointer, array, is_slice=True)

    def _call(self, callee: Phrase, arguments: tuple[Phrase, ...]) -> Inspected:
        strand = self.scope.strand
        if callee.kind == "name" and strand and not arguments and callee.text in _ABOUT_THE_CORE:
            operation = find_operation(f"system.{callee.text}")
            assert operation
            return NumberValue(ir.INT64, operation.function(strand.core))
        if callee.kind == "member" and isinstance(tensor := self.value(callee.operands[0]), Elements):
            if (callee.text, len(arguments)) == ("GetValue", 1):
                return tensor.flat().element(self._integer(arguments[0]))
            if (callee.text, len(arguments)) == ("GetSize", 0):
                return NumberValue(ir.UINT32, tensor.flat().length)
            if (callee.text, len(arguments)) == ("GetPhyAddr", 0):
                return _as_number(tensor)
        elif callee.kind == "name" and callee.text in self.scope.names() and len(arguments) == 1:
            return self._index(Phrase("index", "", (callee, arguments[0])))
        raise Unreadable(
            f"`{callee.text}` cannot be called here; only a tensor's GetValue, GetSize and GetPhyAddr can, "
            "and GetBlockIdx, GetBlockNum and GetSubBlockIdx"
        )

    def _cast(self, name: str, value: Inspected) -> Inspected:
        dtype = TYPE_NAMES[name.rstrip("*")]
        if not name.endswith("*"):
            number, type = _as_number(value), scalar_for(dtype)
            return _result(type, convert(plain(number.number), type), number)
        if isinstance(value, Elements) and isinstance(value.home, InMemory):
            return self.scope.in_memory(value.home.buffer, value.offset_of(0), dtype)
        if isinstance(value, Elements):
            return Elements(value.home, dtype, (value.home.data.size * 8 // dtype.bits,))
        if not isinstance(value, PointerTo):
            raise Unreadable("only a pointer, a tensor or a register can be seen as another type")
        buffer = value.variables.buffer_of(value.pointer[0])
        return (
            self.scope.in_memory(buffer, value.pointer[1], dtype)
            if buffer
            else replace(value, pointee=scalar_for(dtype))
        )

    def _unary(self, op: str, value: Inspected) -> Inspected:
        if op == "*":
            return (value.flat() if isinstance(value, Elements) else value).element(0)
        if op == "&":
            return self._address(value)
        number = _as_number(value)
        type = ir.BOOL if op == "!" else _promoted(number.type)
        if op == "~" and type.kind == "float":
            raise Unreadable("`~` needs an integer")
        return _result(type, plain(number.number) if op == "+" else apply_unary(op, plain(number.number), type), number)

    def _address(self, value: Inspected) -> Inspected:
        if isinstance(value, ObjectValue):
            return PointerTo(self.scope, value.variables, value.spot, value.type)
        home = value.home if isinstance(value, NumberValue) else None
        if isinstance(home, ElementAt) and isinstance(home.elements.home, InMemory):
            return self._moved(home.elements, home.position)
        if isinstance(home, InVariable) and not isinstance(home.spot, ir.Var) and isinstance(value, NumberValue):
            return PointerTo(self.scope, home.variables, home.spot, value.type)
        raise Unreadable("it has no address")

    def _moved(self, elements: Elements, count: int) -> Elements:
        assert isinstance(elements.home, InMemory)
        return self.scope.in_memory(elements.home.buffer, elements.offset_of(count), elements.dtype)

    def _binary(self, op: str, first: Phrase, second: Phrase) -> Inspected:
        left = self.value(first)
        if op in ("&&", "||"):
            known = _as_number(left)
            if known.is_undefined or bool(known.number) == (op == "||"):
                return _result(ir.BOOL, op == "||", known)
            other = _as_number(self.value(second))
            return _result(ir.BOOL, bool(plain(other.number)), other)
        right = self.value(second)
        if op in ("+", "-") and isinstance(right, NumberValue) and not isinstance(left, NumberValue):
            count = _as_index(right) * (1 if op == "+" else -1)
            if isinstance(left, PointerTo):
                return left.moved(count)
            if isinstance(left, Elements) and isinstance(left.home, InMemory):
                return self._moved(left, count)
        a, b = _as_number(left), _as_number(right)
        if op == "-" and not isinstance(left, NumberValue):
            size = left.dtype.size if isinstance(left, Elements) else getattr(left, "pointee", ir.UINT8).size
            return NumberValue(ir.INT64, (a.number - b.number) // (size or 1))
        return _arithmetic(op, a, b)


def _arithmetic(op: str, a: NumberValue, b: NumberValue) -> NumberValue:
    is_shift = op in ("<<", ">>")
    type = _promoted(a.type) if is_shift else _common(_promoted(a.type), _promoted(b.type))
    if op in ("%", "&", "|", "^", "<<", ">>") and "float" in (a.type.kind, b.type.kind):
        raise Unreadable(f"`{op}` needs integers")
    result = ir.BOOL if op in _COMPARISONS else type
    if a.is_undefined or b.is_undefined:
        return _result(result, 0, a, b)
    left, right = convert(plain(a.number), type), plain(b.number) if is_shift else convert(plain(b.number), type)
    return NumberValue(result, apply_binary(op, left, right, type))


def _result(type: ir.Scalar, number: Any, *operands: NumberValue) -> NumberValue:
    return NumberValue(type, UninitValue(number, 0) if any(each.is_undefined for each in operands) else number)


def _promoted(type: ir.Scalar) -> ir.Scalar:
    type = type.base if isinstance(type, ir.Enum) else type
    return ir.INT32 if type.kind != "float" and type.size < 4 else type


def _common(a: ir.Scalar, b: ir.Scalar) -> ir.Scalar:
    return max(a, b, key=lambda type: (type.kind == "float", type.size, type.kind == "uint"))


def _as_number(value: Inspected) -> NumberValue:
    """A pointer or a tensor gives its address."""
    if isinstance(value, NumberValue):
        return value
    if isinstance(value, PointerTo):
        return NumberValue(ir.UINT64, plain(value.pointer))
    if isinstance(value, Elements) and isinstance(value.home, InMemory):
        return NumberValue(ir.UINT64, value.home.buffer.memory.base + value.offset_of(0))
    raise Unreadable(f"a `{value.type_name}` is not a number" + "; choose an element" * bool(value.length))


def _as_written(value: Inspected) -> NumberValue:
    number = _as_number(value)
    if number.is_undefined:
        raise Unreadable("it depends on a value that nothing wrote")
    return number


def _as_index(value: Inspected) -> int:
    number = _as_written(value)
    if number.type.kind == "float":
        raise Unreadable("an index must be an integer")
    return int(number.number)


def _member(value: Inspected, name: str) -> Inspected:
    whole = value.element(0) if isinstance(value, PointerTo) else value
    if isinstance(whole, ObjectValue) and (field := whole.field(name)):
        return field
    fields = dict(whole.fields())
    if name not in fields:
        raise Unreadable(f"a `{whole.type_name}` has no member `{name}`{suggest(name, fields)}")
    return fields[name]


def _literal(text: str) -> NumberValue:
    lower = text.lower()
    is_based = lower.startswith(("0x", "0b"))
    digits = lower.rstrip("ul" if is_based else "ulf")
    suffix = lower[len(digits) :]
    if not is_based and (not digits.isdecimal() or "f" in suffix):
        type = ir.FLOAT32 if "f" in suffix else ir.FLOAT64
        return NumberValue(type, convert(float(digits), type))
    try:
        number = int(digits, 0 if is_based else 8 if digits.startswith("0") else 10)
    except ValueError:
        raise Unreadable(f"`{text}` is not a number") from None
    for type in (ir.INT32, ir.UINT32, ir.INT64, ir.UINT64):
        is_allowed = (type.kind == "uint") == ("u" in suffix) or (type.kind == "uint" and (is_based or type.size == 8))
        if is_allowed and (type.size == 8 or "l" not in suffix) and type.wrap(number) == number:
            return NumberValue(type, number)
    raise Unreadable(f"`{text}` is too large for any integer type")
