"""Writes a kernel that makes one SDK call with chosen constants, for any overload that our headers declare.

A *knob* is one choice: a template argument, a number, a field, or a tensor's memory, address or room.
"""

import re
import runpy
from collections import defaultdict
from functools import cache
from pathlib import Path

from ascinterp.frontend import kinds
from ascinterp.frontend.libclang import api
from ascinterp.spec.chips import whole_blocks
from ascinterp.spec.conditions import ABSENT, term

GENERATOR = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "generate_api.py"))
HEAD = """#include "kernel_operator.h"
#include "c_api/asc_simd.h"
#include "lib/matmul_intf.h"
template <typename T> struct Bare { using type = T; };
template <typename T> struct Bare<const T> { using type = T; };
template <typename T> struct Bare<T&> : Bare<T> {};
struct Own { int32_t number; };
"""
ELEMENTS = {
    **{"float32": ("float", 32), "float16": ("half", 16), "bfloat16": ("bfloat16_t", 16)},
    **{f"{kind}{bits}": (f"{kind}{bits}_t", bits) for bits in (32, 16, 8, 64) for kind in ("int", "uint")},
    **{"float8_e4m3fn": ("fp8_e4m3fn_t", 8), "float8_e5m2": ("fp8_e5m2_t", 8), "float8_e8m0": ("fp8_e8m0_t", 8)},
    **{"hifloat8": ("hifloat8_t", 8), "float4_e2m1": ("fp4x2_e2m1_t", 4), "float4_e1m2": ("fp4x2_e1m2_t", 4)},
    **{"int4": ("int4b_t", 4), "bool": ("bool", 8), "complex32": ("complex32", 32), "complex64": ("complex64", 64)},
    "float64": ("double", 64),  # after the integers, since lint follows no floats
    "Own": ("Own", 32),
}
POSITIONS = {"UB": "VECCALC", "L1": "A1", "L0A": "A2", "L0B": "B2", "L0C": "CO1", "BIAS": "C2", "FIXBUF": "C2PIPE2GM"}
# Template parameters that stand for neither an element nor a register.
STAND_INS = {"Queue": "TQue<TPosition::VECIN, 1>", "Shared": "TBufPool<TPosition::VECCALC>", "Arena": "TPipe"}
STAND_INS["Axes"] = "Pattern::Reduce::AR"
_INTEGERS = {"bool": 1, "char": 8, "short": 16, "int": 32, "long": 64}
_SPACE = re.compile(r'__attribute__\(\(annotate\("asc:space:(\w+)"\)\)\)')
_HIDDEN = 2  # protected; private is 3
_USUAL = ("VECIN", "VECOUT")  # positions that every class accepts
_CORE = term("", "core")


class Parameter:
    def __init__(self, cursor):
        self.name, self.type, self.is_type = cursor.name, cursor.type, cursor.kind == kinds.TYPE_PARAMETER
        declared, _, self.default = _SPACE.sub(r"__\1__", cursor.signature()).partition(" = ")
        self.text = re.sub(rf"\b{re.escape(self.name)}(\[\d*\])?$", lambda end: "*" * bool(end[1]), declared).strip()
        self.tensor = next((name for name in ("LocalTensor", "GlobalTensor") if f"{name}<" in self.text), "")
        if self.text.endswith("*"):
            self.tensor = ""  # an array of them
        self.is_memory = bool(self.tensor) or "__" in self.text


@cache
def overloads(arch):
    """By operation."""
    found, structs = defaultdict(list), {}

    def walk(parent, scope, owner):
        for cursor in parent.children:
            if cursor.kind == kinds.NAMESPACE:
                walk(cursor, [*scope, cursor.name], None)
            elif cursor.kind in kinds.CLASSES:
                structs[cursor.name] = cursor
                walk(cursor, scope, cursor)
            elif cursor.kind in kinds.FUNCTIONS and cursor.mark("op:") and api.getCXXAccessSpecifier(cursor) < _HIDDEN:
                found[cursor.mark("op:").partition(" ")[0]].append(Overload(cursor, scope, owner, structs))

    walk(GENERATOR["parsed_headers"](arch).root, [], None)
    return found


def _parameters(cursor, *wanted):
    return [Parameter(child) for child in cursor.children if child.kind in wanted] if cursor else []


class Overload:
    def __init__(self, cursor, scope, owner, structs):
        self.cursor, self.scope, self.owner, self.structs = cursor, scope, owner, structs
        self.is_reg = "Reg" in scope
        self.outer = _parameters(owner, *kinds.TEMPLATE_PARAMETERS)
        self.own = _parameters(cursor, *kinds.TEMPLATE_PARAMETERS)
        self.statics = {each.name: each for each in (*self.outer, *self.own)}
        self.arguments = {each.name: each for each in _parameters(cursor, kinds.PARAMETER)}
        self.is_made = cursor.name.partition("<")[0] == (owner and owner.name)
        self.has_self = bool(owner) and not self.is_made and "static " not in cursor.signature()
        if self.has_self and owner.name.endswith("Tensor"):
            this = self.arguments["self"] = Parameter(cursor)
            this.name, this.text, this.tensor, this.is_memory = "self", f"{owner.name}<T>", owner.name, True
        self.choices = {_CORE: ["vector"] if self.is_reg else ["vector", "cube"]}  # the first is the plainest
        self.bounds = {}  # of the knobs that are numbers

    # Terms as functions of knobs.

    def meaning(self, asked):
        """A knob and a function of its value; or None and the term's value."""
        if asked.root == "core":
            return asked, str
        parameter = self.arguments.get(asked.root) or self.statics.get(asked.root)
        if parameter and self.is_reg and asked.path == ("registers",):
            return self._registers(parameter)
        type = parameter and self._type_at(parameter.type, asked.path)
        if asked.query == "given" or not type:
            return None, bool(type) if asked.query == "given" else ABSENT
        if asked.query in ("is_tensor", "is_local"):
            return None, bool(parameter.tensor) if asked.query == "is_tensor" else parameter.tensor == "LocalTensor"
        if parameter.is_type or asked.query in ("type", "bits", "size"):
            return self._element(parameter, asked.query)
        if asked.query:
            return self._place(parameter, asked) if parameter.is_memory else (None, ABSENT)
        return self._number(asked, type, "" if asked.path else parameter.default)

    def _registers(self, parameter):
        if (static := parameter.text.rstrip(" &")) not in self.statics:
            return None, ABSENT
        self.choices[term("", static, "registers")] = [1, 2]
        return term("", static, "registers"), int

    def _type_at(self, type, path):
        for part in path:
            while type.is_reference:
                type = type.pointee
            if isinstance(part, int):
                type = type.pointee if type.kind == kinds.POINTER_TYPE else type.element
            else:
                struct = self.structs.get(re.findall(r"\w+", type.spelling.partition("<")[0])[-1])
                fields = (each for each in struct.walk() if each.kind == kinds.FIELD) if struct else ()
                type = next((field.type for field in fields if field.name == part), None)
            if type is None:
                return None
        return type

    def _element(self, parameter, query):
        words = [parameter.name] if parameter.is_type else re.findall(r"\w+", parameter.text)
        static = next((self.statics[word] for word in words if word in self.statics), None)
        while static and static.default.startswith("PrimT<"):
            static = self.statics[static.default[6:-1]]

        def answer(name):
            return {"bits": ELEMENTS[name][1], "size": max(ELEMENTS[name][1] // 8, 1)}.get(query, name)

        if static is None:
            fixed = next((name for name, (spelling, _) in ELEMENTS.items() if spelling in words), None)
            return None, answer(fixed) if fixed else ABSENT
        knob = term("", static.name)
        if "Complex" in words:
            self.choices[knob] = ["float32", "float16"]
            return knob, lambda part: answer(f"complex{2 * ELEMENTS[part][1]}")
        self.choices.setdefault(knob, list(ELEMENTS))
        return knob, answer

    def _place(self, parameter, asked):
        is_local = parameter.tensor == "LocalTensor"
        if asked.query == "memory" and not is_local:
            return None, "UB" if "__ubuf__" in parameter.text else "GM"
        start = self._start(parameter)
        addresses = [start + more for more in (0, 1, 2, 4, 8, 16, 32, 64)] + [0, 32, 8192, 8192 + 32]
        rooms = [1024, 32, 8192, 128, 256, 512, 0]
        self.choices[asked] = {"memory": list(POSITIONS), "address": addresses, "room": rooms}[asked.query]
        return asked, lambda value: value

    def _start(self, parameter):
        return 8192 * [each for each in self.arguments.values() if each.is_memory].index(parameter)

    def _number(self, knob, type, default):
        type = type.pointee if type.is_reference else type
        if type.kind == kinds.ENUM_TYPE:
            names = [each.name for each in type.declaration.children if each.kind == kinds.ENUMERATOR]
            self.choices[knob] = sorted(names, key=lambda name: (not default.endswith(name), name not in _USUAL))
            if type.spelling.endswith(("TPosition", "Hardware")):
                self.choices[knob].sort(key=lambda name: name == "GM")
            self.choices[knob] += [len(names)] * (type.spelling == "event_t")  # which kernels cast numbers to
        else:
            bits = next((bits for word, bits in _INTEGERS.items() if word in type.spelling.split()), 32)
            is_signed = bits > 1 and "unsigned" not in type.spelling
            self.bounds[knob] = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else (0, 2**bits - 1)
            self.choices[knob] = [0, 1] if default in ("false", "0") else [1, 0]
        return knob, lambda value: value

    # C++.

    def namespace(self, name):
        return "::".join([*self.scope, f"of_{name}"])

    def kernel(self, name, chosen):
        """Two lines. The call stands alone on the second."""
        statics = "".join(self._static(each, chosen) for each in self.statics.values() if each.name)
        memory = "".join(self._memory(each, chosen) for each in self.arguments.values() if each.is_memory)
        values = "".join(self._value(each, chosen) for each in self.arguments.values() if not each.is_memory)
        alias = "using PrimType = T; " if self.owner and self.owner.name.endswith("Tensor") else ""
        return (
            f"namespace {self.namespace(name)} {{ using namespace AscendC; {statics}{alias}"
            f"__global__ __{chosen.get(_CORE, 'vector')}__ void {name}(GM_ADDR gm_) {{ "
            f"{memory}{'__VEC_SCOPE__' * self.is_reg} {{ {values}{self._object()}\n{self._call()}; }} }} }}\n"
        )

    def _static(self, static, chosen):
        knob = term("", static.name)
        if static.is_type:
            element = ELEMENTS[chosen.get(knob, "float32")][0]
            if self.is_reg and static.name in ("U", "V"):
                trait = "RegTraitNumTwo" if chosen.get(term("", static.name, "registers")) == 2 else "RegTraitNumOne"
                return f"using {static.name} = RegTensor<{element}, {trait}>; "
            is_free = knob in chosen or static.default in ("", "DefaultType") and self._is_used(static)
            type = STAND_INS.get(static.name, element) if is_free or not static.default else static.default
            return f"using {static.name} = {type}; "
        if static.type.is_reference and not static.default and static.type.pointee.spelling.endswith("BinaryConfig"):
            return f"constexpr BinaryConfig {static.name}{{}}; "
        if knob not in chosen and not static.default and static.text != "auto":
            self._number(knob, static.type, "")
        value = _literal(static.type, chosen[knob]) if knob in chosen else static.default
        return f"constexpr {static.text} {static.name} = {value or _literal(static.type, self.choices[knob][0])}; "

    def _is_used(self, static):
        return any(static.name in re.findall(r"\w+", each.text) for each in self.arguments.values())

    def _memory(self, parameter, chosen):
        name, type = parameter.name, f"Bare<{parameter.text}>::type"
        address = chosen.get(term("address", name), self._start(parameter))
        if parameter.tensor == "GlobalTensor":
            return f"{type} {name}; {name}.SetGlobalBuffer((__gm__ {type}::PrimType*)(gm_ + {address})); "
        if "__gm__" in parameter.text:
            return f"{parameter.text.rstrip('&')} {name} = ({parameter.text.rstrip('&')})(gm_ + {address}); "
        memory, inside = chosen.get(term("memory", name), "UB"), address % 32
        size = whole_blocks(inside + chosen.get(term("room", name), 1024))
        if parameter.tensor and not inside and term("room", name) not in chosen:  # one call, where that will do
            return f"{type} {name}(TPosition::{POSITIONS[memory]}, {address}, {size} / sizeof({type}::PrimType)); "
        data = f"LocalTensor<uint8_t>(TPosition::{POSITIONS[memory]}, {address - inside}, {size})[{inside}]"
        if parameter.tensor:
            return f"auto {name} = {data}.ReinterpretCast<{type}::PrimType>(); "
        return f"{parameter.text.rstrip('&')} {name} = ({parameter.text.rstrip('&')}){data}.GetPhyAddr(); "

    def _value(self, parameter, chosen):
        name, is_array = parameter.name, parameter.text.endswith("*")
        start = f" = {parameter.default}" if parameter.default and not is_array else "{}"
        text = f"Bare<{parameter.text.rstrip('*')}>::type {name}{'[8]' * is_array}{start}; "
        for knob, value in chosen.items():
            if knob.root == name and not knob.query:
                text += f"{knob} = {_literal(self._type_at(parameter.type, knob.path), value)}; "
        return text

    def _class(self):
        return self.owner.name + f"<{', '.join(each.name for each in self.outer)}>" * bool(self.outer)

    def _object(self):
        if not self.has_self or "self" in self.arguments:
            return ""
        return f"{self._class()} self{'(gm_, 1, 1)' * (self.owner.name == 'GroupBarrier')};"

    def _call(self):
        arguments = ", ".join(name for name in self.arguments if name != "self")
        if self.is_made:
            return f"{self._class()} made{f'({arguments})' * bool(arguments)}"
        callee = self.cursor.name + f"<{', '.join(each.name for each in self.own)}>" * bool(self.own)
        if self.owner:
            return f"{'self.' if self.has_self else self._class() + '::'}{callee}({arguments})"
        return f"::{'::'.join([*self.scope, callee])}({arguments})"


def _literal(type, value):
    if isinstance(value, str):
        return f"{(type.pointee if type.is_reference else type).spelling}::{value}"
    if type.kind == kinds.ENUM_TYPE:
        return f"{type.spelling}({value})"
    return f"{value}{'u' * (value >= 2**63)}" if value > -(2**63) else f"{value + 1} - 1"
