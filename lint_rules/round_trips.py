"""A register that is stored to UB and loaded straight back."""

from collections.abc import Hashable, Iterator

from ascinterp import ir
from ascinterp.findings import Finding, Related
from ascinterp.lint_rules.program import Rule
from ascinterp.lint_rules.shapes import changed_in, counter_and_bound, form, loops_in

Stores = dict[Hashable, ir.Intrinsic]  # by the form of the address


class RoundTrip(Rule):
    names = ("ub-round-trip",)

    def check(self) -> Iterator[Finding]:
        for function in self.program.vector_functions:
            yield from _reloads(function.body, {}, None, "keep the value in its register")
            left: dict[tuple[ir.Loop, ...], tuple[Hashable, Stores]] = {}  # by the loop before, at each depth
            for loop, before, around in loops_in(function.body):
                counter, bound = counter_and_bound(loop) or (None, loop.condition)
                earlier_bound, earlier = left.get(around, (None, {}))
                if counter and form(bound) == earlier_bound and all(map(_is_idle, before)):
                    advice = "merge the two loops, and keep the value in its register"
                    yield from _reloads(loop.body, earlier, counter, advice, may_store=False)
                stores: Stores = {}
                yield from _reloads(loop.body, stores, counter, "keep the value in its register")
                left[around] = form(bound), {} if _accumulates(loop) else stores


def _reloads(
    block: list[ir.Stmt], stores: Stores, counter: ir.Var | None, advice: str, may_store: bool = True
) -> Iterator[Finding]:
    for statement in block:
        address = _plain_address(statement)
        if isinstance(statement, ir.Intrinsic) and address:
            key: Hashable = form(address, counter), address.type
            if statement.op == "reg.StoreAlign" and may_store:
                stores[key] = statement
            elif (store := stores.pop(key, None)) and statement.op == "reg.LoadAlign":
                yield Finding(
                    "ub-round-trip",
                    "note",
                    f"a register is stored to `{ir.name_of(address)}` and loaded straight back",
                    statement.location,
                    related=(Related(store.location, "stored here"),),
                    help=advice,
                )
        elif stores and (changed := changed_in([statement])):
            for key, store in list(stores.items()):
                if isinstance(statement, ir.Loop) or not changed.isdisjoint(store.arguments["addr"].walk()):
                    del stores[key]


def _plain_address(statement: ir.Stmt) -> ir.Expr | None:
    """The address of a load or store that moves lanes as they are."""
    if not isinstance(statement, ir.Intrinsic) or statement.op not in ("reg.LoadAlign", "reg.StoreAlign"):
        return None
    is_plain = str(statement.statics.get("dist")).startswith("DIST_NORM")
    return (
        statement.arguments["addr"] if is_plain and statement.arguments.keys().isdisjoint(("step", "offset")) else None
    )


def _is_idle(statement: ir.Stmt) -> bool:
    is_barrier = isinstance(statement, ir.Intrinsic) and statement.op == "reg.LocalMemBar"
    return is_barrier or isinstance(statement, ir.Assign | ir.Declare)


def _accumulates(loop: ir.Loop) -> bool:
    """Whether a register carries a result from one iteration to the next."""
    fresh: set[Hashable] = set()
    for statement in ir.walk(loop.body):
        if isinstance(statement, ir.Intrinsic) and "dst" in statement.arguments:
            target = form(statement.arguments["dst"])
            sources = [form(statement.arguments[name]) for name in ("a", "b") if name in statement.arguments]
            if statement.op.startswith("reg.Reduce") or (target in sources and target not in fresh):
                return True
            fresh.add(target)
    return False
