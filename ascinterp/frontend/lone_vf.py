"""A kernel that only calls one vector function, so that the function can be launched alone."""

from ascinterp import ir
from ascinterp.frontend.libclang import Cursor

AROUND_VF = "around_vf"  # its qualifier


def can_run_alone(function: Cursor) -> bool:
    return "simd_vf" in function.marks  # lint rejects one that needs an object


def kernel_around(vf: ir.Function) -> ir.Function:
    if AROUND_VF not in vf.derived:
        qualifiers = frozenset({"global", "aicore", "vector", AROUND_VF})
        kernel = vf.derived[AROUND_VF] = ir.Function(vf.name, vf.qualified_name, vf.location, qualifiers)
        kernel.parameters = [ir.Var(each.name, each.type, each.location, each.space) for each in vf.parameters]
        kernel.written_types = vf.written_types
        kernel.lower = lambda: [ir.Call(vf.location, ir.FunctionRef(vf), [*kernel.parameters], None, as_vf=True)]
    made: ir.Function = vf.derived[AROUND_VF]
    return made
