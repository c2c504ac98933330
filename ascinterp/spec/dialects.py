"""How help spells a call: as the C++ API does, or as the C API does where the user's code is written on that."""

from collections.abc import Iterable
from typing import NamedTuple

from ascinterp import ir
from ascinterp.lexer import regex

C_PREFIX = "asc_"
# Kernels on the C++ API also print with asc_dump and its like, so those decide nothing.
_TELLING = ("sync.", "mutex.", "cross_core.", "atomics.", "copy", "cube.", "vector.", "reg.Load", "reg.Store")
_IN_NAMESPACE = regex(r"\b(?:SetFlag|WaitFlag|PipeBarrier|HardEvent)\b")
_C_MEMORY_TYPES = {"VEC_LOAD": "VLD", "VEC_STORE": "VST", "SCALAR_LOAD": "LD", "SCALAR_STORE": "ST"}


class Dialect(NamedTuple):
    set_flag: str
    wait_flag: str
    cross_core_set: str
    cross_core_wait: str
    block_index: str
    sub_block_index: str
    atomic_add: str

    def set_call(self, event: str, id: object = None) -> str:
        return self.set_flag + self._flag(event, id)

    def wait_call(self, event: str, id: object = None) -> str:
        return self.wait_flag + self._flag(event, id)

    def barrier(self, pipe: str) -> str:
        return f"asc_sync_pipe(PIPE_{pipe})" if self is C_API else f"PipeBarrier<PIPE_{pipe}>()"

    def memory_barrier(self, earlier: str, later: str) -> str:
        if self is C_API:
            return f"asc_mem_bar({_C_MEMORY_TYPES[earlier]}_{_C_MEMORY_TYPES[later]})"
        return f"LocalMemBar<MemType::{earlier}, MemType::{later}>()"

    def statements(self, *calls: str) -> str:
        """As code that compiles wherever it is put."""
        return "\n".join(_IN_NAMESPACE.sub(r"AscendC::\g<0>", call) + ";" for call in calls)

    def _flag(self, event: str, id: object) -> str:
        """An `id` is a number, a word, or None if any will do."""
        if self is C_API:
            source, _, target = event.partition("_")
            return f"(PIPE_{source}, PIPE_{target}, {f'EVENT_ID{id}' if isinstance(id, int) else 'id'})"
        return f"<HardEvent::{event}>" + ("" if id is None else f"({id})")


CPP_API = Dialect(
    "SetFlag",
    "WaitFlag",
    "CrossCoreSetFlag",
    "CrossCoreWaitFlag",
    "GetBlockIdx",
    "GetSubBlockIdx",
    "SetAtomicAdd",
)
C_API = Dialect(
    "asc_sync_notify",
    "asc_sync_wait",
    "asc_sync_block_arrive",
    "asc_sync_block_wait",
    "asc_get_block_idx",
    "asc_get_sub_block_id",
    "asc_set_atomic_add_*",
)


def is_c_call(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Intrinsic) and statement.name.startswith(C_PREFIX)


def dialect_of(functions: Iterable[ir.Function | None]) -> Dialect:
    """Of the functions that led to a finding. A library's have no say: the Tensor API is written on the C API."""
    own = (function for function in functions if function and "checkout" not in function.qualifiers)
    return C_API if any(map(_uses_c_api, own)) else CPP_API


def _uses_c_api(function: ir.Function) -> bool:
    if _uses_c_api not in function.derived:
        calls = (statement for statement in ir.walk(function.body) if isinstance(statement, ir.Intrinsic))
        function.derived[_uses_c_api] = any(is_c_call(call) and call.op.startswith(_TELLING) for call in calls)
    return bool(function.derived[_uses_c_api])
