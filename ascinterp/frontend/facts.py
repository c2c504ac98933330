"""What the compiler settles about a kernel before it runs. Lint and the launch both ask here."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ascinterp import ir
from ascinterp.lexer import regex


class Cores(NamedTuple):
    """How many of each kind make up a block."""

    cubes: int
    vectors: int

    @property
    def kinds(self) -> list[str]:
        return [kind for kind, count in (("vector", self.vectors), ("cube", self.cubes)) if count]


_VECTOR, _CUBE, _MIXED = Cores(0, 1), Cores(1, 0), Cores(1, 2)
_MIX = regex(r"mix\(\s*(\d+)\s*,\s*(\d+)\s*\)")
_MATMUL_CLASS = regex(r"KfcServer|MatmulImpl")
_TASK_TYPES = {
    **dict.fromkeys(("AIV_ONLY", "MIX_AIV_1_0", "VECTORCORE", "MIX_VECTOR_CORE"), _VECTOR),
    **dict.fromkeys(("AIC_ONLY", "MIX_AIC_1_0"), _CUBE),
    "MIX_AIC_1_1": Cores(1, 1),
    "MIX_AIC_1_2": _MIXED,
}


class KernelFacts:
    def __init__(self, kernel_on: Callable[[str], ir.Function], tiling_key: int | None = None) -> None:
        """`kernel_on` gives the kernel as it is compiled for a kind of core."""
        self._kernel_on = kernel_on
        self._tiling_key = tiling_key

    @cached_property
    def cores(self) -> Cores:
        """By the kernel's qualifier, else its task type, else what it does."""
        return self.declared_cores or self._needed()

    @property
    def declared_cores(self) -> Cores | None:
        return self._qualified() or self._task_type()

    @cached_property
    def serves_messages(self) -> bool:
        """Whether the cube core runs the vector cores' Matmul objects for them."""
        return any("KfcServer" in name for name in _matmul_calls(self._kernel_on("cube")))

    def on_chip_arrays(self, kind: str) -> list[ir.Var | ir.Global]:
        """In the order in which they are laid out. One of no stated size takes the rest, so it comes last."""
        kernel = self._kernel_on(kind)
        if KernelFacts not in kernel.derived:
            arrays = dict.fromkeys(filter(ir.is_on_chip, _variables(kernel)))
            kernel.derived[KernelFacts] = sorted(arrays, key=lambda array: not array.type.size)
        return list(kernel.derived[KernelFacts])

    def _qualified(self) -> Cores | None:
        qualifiers = self._kernel_on("vector").qualifiers
        for qualifier in sorted(qualifiers):
            if mix := _MIX.fullmatch(qualifier):
                return Cores(int(mix[1]), int(mix[2]))
        if "cube" in qualifiers:
            return _CUBE
        return _VECTOR if "vector" in qualifiers else None

    def _task_type(self) -> Cores | None:
        by_key = {
            statement.statics.get("key"): str(statement.statics["type"]).removeprefix("KERNEL_TYPE_")
            for statement in ir.walk(self._kernel_on("vector").body)
            if isinstance(statement, ir.Intrinsic) and statement.op == "language.TaskType"
        }
        if self._tiling_key is None and len(set(by_key.values())) > 1:
            return None  # it depends on a key that is not known
        return _TASK_TYPES.get(by_key.get(self._tiling_key) or by_key.get(None, ""))

    def _needed(self) -> Cores:
        vector, cube = self._kernel_on("vector"), self._kernel_on("cube")
        if self.serves_messages:
            return _MIXED
        if any(_matmul_calls(cube)):
            return _MIXED if _families(vector) & {"vector", "reg", "cross_core"} else _CUBE
        asks_which_core = cube is not vector and _outline(cube) != _outline(vector)
        if "cube" in _families(cube, is_whole=True):  # the Tensor API's calls tell too
            return _MIXED if asks_which_core or _families(vector, is_whole=True) & {"vector", "reg"} else _CUBE
        return _MIXED if asks_which_core and _signals(cube) - _signals(vector) else _VECTOR


def _operations(kernel: ir.Function, is_whole: bool = False) -> Iterator[ir.Intrinsic]:
    return (statement for statement in ir.reachable(kernel, is_whole) if isinstance(statement, ir.Intrinsic))


def _matmul_calls(kernel: ir.Function) -> Iterator[str]:
    """The methods of the library's classes that it calls."""
    for statement in ir.reachable(kernel):
        if isinstance(statement, ir.Call) and isinstance(statement.callee, ir.FunctionRef):
            callee = statement.callee.function
            if callee.qualifiers >= {"checkout", "self_contained"} and _MATMUL_CLASS.search(callee.qualified_name):
                yield callee.qualified_name


def _families(kernel: ir.Function, is_whole: bool = False) -> set[str]:
    return {operation.op.partition(".")[0] for operation in _operations(kernel, is_whole)}


def _signals(kernel: ir.Function) -> set[object]:
    """Where it sets or awaits another core's flag."""
    return {each.location for each in _operations(kernel) if each.op.startswith("cross_core.CrossCore")}


def _outline(kernel: ir.Function) -> list[object]:
    """Enough of a kernel to tell whether two kinds of core are given the same code."""
    outline: list[object] = []
    for statement in ir.reachable(kernel):
        nodes = (node for expression in statement.expressions() for node in expression.walk())
        constants = [repr(node.value) for node in nodes if isinstance(node, ir.Const)]
        outline.append((type(statement), statement.location, constants))
    return outline


def _variables(kernel: ir.Function) -> Iterator[ir.Var | ir.Global]:
    for statement in ir.reachable(kernel):
        if isinstance(statement, ir.Declare):
            yield statement.variable
        for expression in statement.expressions():
            yield from (node for node in expression.walk() if isinstance(node, ir.Global))
