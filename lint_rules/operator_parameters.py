"""An operator's build calls its kernel with each declared input and output, the workspace and the tiling, in order."""

from collections.abc import Iterator

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.program import Rule
from ascinterp.operators import EntryPoint, entry_of

_SHAPES, _LAST = "output_shapes", ["workspace", "tiling"]


class OperatorParameters(Rule):
    names = ("compile-error", "bad-argument")

    def check(self) -> Iterator[Finding]:
        entry = entry_of(self.program.source)
        if not entry or not entry.tensors or not entry.definition.lists_every_tensor:
            return
        for kernel in dict.fromkeys(each.function for each in self.program.kernels):
            name = kernel.name.partition("<")[0]
            has_defaults = any(head.has_defaults for head in entry.text.kernels if head.name == name)
            if entry.definition.is_named(name) and not has_defaults:
                yield from _mismatches(kernel, entry)


def _mismatches(kernel: ir.Function, entry: EntryPoint) -> Iterator[Finding]:
    shapes = [_SHAPES] if any(tensor.has_computed_shape for tensor in entry.tensors) else []
    passed = [*(tensor.name for tensor in entry.tensors), *shapes, *_LAST]
    taken = [parameter.name for parameter in kernel.parameters]
    help = f"as op_host declares `{entry.definition.name}`, the parameters are ({', '.join(passed)})"
    if len(taken) != len(passed):
        message = f"the operator's build passes {len(passed)} arguments, and `{kernel.name}` takes {len(taken)}"
        yield Finding("compile-error", "error", message, kernel.location, help=help)
        return
    for own, given in zip(taken, passed, strict=True):
        if _plain(own) != _plain(given) and _plain(own) in map(_plain, passed) and _plain(given) in map(_plain, taken):
            message = f"the parameter `{own}` of `{kernel.name}` is given `{given}`"
            exemption = "" if _plain(own) in _LAST or given in _LAST else "tensors-named-out-of-order"
            yield Finding("bad-argument", "error", message, kernel.location, help=help, exemption=exemption)
            return


def _plain(name: str) -> str:
    """One spelling for `x_in`, `xIn` and `xInGm`."""
    return name.replace("_", "").lower().removesuffix("gm")
