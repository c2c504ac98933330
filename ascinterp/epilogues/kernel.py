"""Writes the kernel that joins a class to the driver.

No text of a case goes in but the class's checked name. Values arrive as arguments, and fields are named by clang.
"""

from collections.abc import Sequence

from ascinterp import ir
from ascinterp.epilogues.contract import DRIVER, Contract, ParamsField, around
from ascinterp.epilogues.matmul import C_NAMES, GROUP_LIST, OPERANDS, SCALES, Matmul
from ascinterp.errors import KernelError
from ascinterp.findings import Finding
from ascinterp.frontend import Options, Source

KERNEL = "fused_matmul"
SIZES = ("m", "n", "k", "baseM", "baseN")

_CONTEXT = {
    **{name: f"tile.{name}" for name in ("prefixM", "groupM", "mOffset", "nOffset", "curM", "curN")},
    **{"groupIdx": "tile.group", "groupNum": "problem.groups", "writeM": "tile.curM"},
    **{"totalM": "problem.m", "totalN": "problem.n", "totalK": "problem.k"},
}

_TEXT = """\
using AscTested = {name};
namespace EpilogueDriver {{
struct Setup {{
    using Epilogue = AscTested;
    static constexpr bool signalsCube = {signals};
    __aicore__ static auto PlaceOf(const Problem& problem, const Tile& tile) {{ {place} }}
}};

__global__ __mix__(1, 2) void {kernel}({parameters})
{{
    const Problem ascProblem{{m, n, k, baseM, baseN, {groups}}};
    if ASCEND_IS_AIC {{
        RunCube<{accumulator}>(ascProblem, {operands});
    }} else {{
        AscTested::Params omittedParams;
        {assignments}
        RunVector<Setup>(ascProblem, omittedParams);
    }}
}}
}}
"""


def own_parameters(matmul: Matmul) -> dict[str, str]:
    sizes = (*SIZES, *["groups"] * matmul.is_grouped)
    return dict.fromkeys(matmul.arrays, "GM_ADDR") | dict.fromkeys(sizes, "int64_t")


def driver_for(
    header: str, options: Options, contract: Contract, matmul: Matmul, fields: Sequence[ParamsField]
) -> Source:
    """`fields` become parameters. The other fields of Params keep their defaults, or have no value."""
    source = around(header, options, _text(contract, matmul, fields, signals=False))
    for statement in ir.reachable(source.kernel(KERNEL)):
        is_signal = isinstance(statement, ir.Intrinsic) and statement.op.endswith(".CrossCoreSetFlag")
        if is_signal and not statement.location.file.startswith(str(DRIVER)):
            return around(header, options, _text(contract, matmul, fields, signals=True))
    return source


def _text(contract: Contract, matmul: Matmul, fields: Sequence[ParamsField], signals: bool) -> str:
    def type_of(field: ParamsField) -> str:
        return f"AscendC::Std::remove_cvref_t<decltype(Some<AscTested::Params>().{field.path})>"

    parameters = own_parameters(matmul)
    parameters |= {field.name: type_of(field) for field in fields if field.name not in parameters}
    operands = (
        f"Operand<{C_NAMES[dtype.name]}, {dtype.bits}, {int(matmul.is_scaled)}>"
        f"{{{name}, {scale if matmul.is_scaled else 'nullptr'}, k}}"
        for dtype, name, scale in zip(matmul.types, OPERANDS, SCALES, strict=True)
    )
    return _TEXT.format(
        name=contract.name,
        signals=int(signals),
        place=_context(contract) if matmul.is_grouped else "return tile.mOffset * problem.n + tile.nOffset;",
        kernel=KERNEL,
        parameters=", ".join(f"{type} {name}" for name, type in parameters.items()),
        groups=f"groups, {GROUP_LIST}" if matmul.is_grouped else "1, nullptr",
        accumulator="int32_t" if matmul.accumulator is ir.INT32 else "float",
        operands=", ".join(operands),
        assignments=" ".join(f"omittedParams.{field.path} = ({type_of(field)}){field.name};" for field in fields),
    )


def _context(contract: Contract) -> str:
    assert contract.context
    names = [field.name for field in contract.context.named_fields()]
    if unknown := [name for name in names if name not in _CONTEXT]:
        message = f"the driver does not know what `{unknown[0]}` of {contract.context.name} means"
        help = f"it fills {', '.join(_CONTEXT)}"
        raise KernelError([Finding("unsupported", "note", message, contract.declared.location, help=help)])
    assignments = " ".join(f"context.{name} = {_CONTEXT[name]};" for name in names)
    return f"Context<Epilogue> context{{}}; {assignments} return context;"
