"""Two pipes use the same bytes, one of them writing, and nothing orders the two."""

from dataclasses import replace

from ascinterp import ir
from ascinterp.findings import Finding
from ascinterp.lint_rules.accesses import FAMILIES, CallShape, accesses, footprint, shape_of
from ascinterp.lint_rules.analysis.expressions import moved
from ascinterp.lint_rules.analysis.order import Footprints, SureAccess
from ascinterp.lint_rules.analysis.sdk import element_size
from ascinterp.lint_rules.analysis.state import LintSite, PathState
from ascinterp.lint_rules.analysis.step import Step, finding_at, related_at, users_call
from ascinterp.lint_rules.analysis.values import AbstractBuffer, AbstractPointer, AbstractValue, scale
from ascinterp.lint_rules.analysis.verdicts import ENTRY
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.ordering import TENSOR_ELEMENTS, is_freed
from ascinterp.lint_rules.program import Program, Rule
from ascinterp.spec.chips import RESERVED_EVENT_IDS
from ascinterp.spec.dialects import CPP_API
from ascinterp.spec.table import own_order

_SPARE_IDS = range(min(RESERVED_EVENT_IDS))[::-1]  # a TPipe gives its queues the lowest


class PipeRaces(Rule):
    names = ("pipe-race",)
    watches = (*FAMILIES, *TENSOR_ELEMENTS)

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._shapes: dict[ir.Intrinsic, CallShape | None] = {}

    def is_concerned(self, call: ir.Intrinsic) -> bool:
        if call not in self._shapes:
            self._shapes[call] = shape_of(call)
        return bool(self._shapes[call]) or not call.op.startswith("reg.")

    def start(self, run: PathWalk, state: PathState) -> None:
        self._is_v_in_order = "V" in run.chip.in_order_pipes or self.program.auto_sync
        run.footprints = Footprints(frozenset() if self._is_v_in_order else frozenset({"V"}))
        state.order.clean = ENTRY
        self._fills: dict[tuple[LintSite, int], AbstractValue] = {}  # what each Duplicate last put in each footprint

    def visit(self, step: Step) -> None:
        run, order = step.run, step.state.order
        # The later iterations of a vector function's loops are at offsets that nothing else has.
        if not order.clean or (run.vf_depth and run.summarising):
            return
        if step.op in TENSOR_ELEMENTS:
            self._element(step)
            return
        shape = self._shapes[step.call]
        if (
            not self._is_v_in_order
            and step.op.startswith("vector.")
            and (run.in_library or not (shape and shape.is_lanewise))
        ):
            order.tell("V", order.behind("V", run.footprints))  # it may have barriers of its own
        # A run reports the use of a freed tensor as that, and not as the race that follows.
        if shape and (uses := [use for use in accesses(step, shape) if not is_freed(order, use.footprint.base)]):
            site = step.site
            if _adds_nothing(step):
                uses = [use for use in uses if not use.footprint.is_write]
            for name, touched in uses:
                is_same_fill = step.op == "vector.Duplicate" and touched.is_write and self._fills_again(step, touched)
                if clashes := _clashes(run, step.state, touched):
                    _report(run, step.state, site, step.named(name, "a buffer"), touched, clashes, is_same_fill)
            ends_complete = own_order(step.op, run.chip).after  # its accesses are behind the order that it gives
            for name, touched in () if ends_complete else uses:
                if touched.is_write or step.handle(name) != "GlobalTensor":
                    order.record(run.footprints.bit(touched), site)

    def _fills_again(self, step: Step, touched: SureAccess) -> bool:
        """Whether this call wrote these bytes last, with a value that is not known to differ."""
        footprints, sites = step.run.footprints, step.state.order.sites
        bit, value = footprints.bit(touched), _fill_value(step)
        before, self._fills[step.site, bit] = self._fills.get((step.site, bit)), value
        rivals = [each for each in sites if each & (bit | footprints.clashes[bit]) and footprints.by_bit[each].is_write]
        return rivals[-1:] == [bit] and sites[bit] == step.site and value == before

    def dereference(self, run: PathWalk, state: PathState, statement: ir.Stmt, place: ir.Place, is_write: bool) -> None:
        if not run.vf_depth:
            name = f"`{ir.name_of(place)}`" if ir.name_of(place) and not run.in_library else "a buffer"
            _scalar_use(run, state, run.site(statement.location), name, run.evaluator.address(state, place), is_write)

    def _element(self, step: Step) -> None:
        size = element_size(step, "self")
        if not size or step.handle("self") != "LocalTensor" or (self.program.auto_sync and step.run.core != "cube"):
            return
        address = moved(step.value("self"), scale(step.number("index"), size))
        if step.op == "tensor.Element":
            step.result = address or step.result
        else:
            name = step.named("self", "a buffer")
            _scalar_use(step.run, step.state, step.site, name, address, step.op == "tensor.SetValue")


def _fill_value(step: Step) -> AbstractValue:
    """Lint follows no floats, but it may know the integer that one is made from."""
    value = step.call.arguments["src0"]
    while isinstance(value, ir.Convert):
        value = value.operand
    return step.run.evaluator.value(step.state, value)


def _adds_nothing(step: Step) -> bool:
    return step.op == "vector.Add" and step.value("src1") == 0 and step.value("dst") == step.value("src0")


def _scalar_use(
    run: PathWalk, state: PathState, site: LintSite, name: str, address: AbstractValue, is_write: bool
) -> None:
    if not (isinstance(address, AbstractPointer) and isinstance(address.base, AbstractBuffer) and address.base.memory):
        return
    touched = footprint(state.facts, address, 1, "S", is_write)
    if clashes := _clashes(run, state, touched):
        _report(run, state, site, name, touched, clashes)
    if is_write:  # a load is complete once its value is used
        state.order.record(run.footprints.bit(touched), site)


def _clashes(run: PathWalk, state: PathState, touched: SureAccess) -> int:
    order = state.order
    bit = run.footprints.bit(touched)
    return order.live & run.footprints.clashes[bit] & ~order.complete.get(touched.pipe, 0)


def _report(
    run: PathWalk,
    state: PathState,
    site: LintSite,
    name: str,
    later: SureAccess,
    clashes: int,
    is_same_fill: bool = False,
) -> None:
    order = state.order
    newest_first = [bit for bit in reversed(order.sites) if bit & clashes]
    for bit in newest_first:
        if site != users_call(site) == users_call(order.sites[bit]):
            continue  # the caller cannot order two accesses of one library call. A run tells its turns apart
        if points := order.racing_points(bit, state.facts):
            finding = _race(site, name, later, order.sites[bit], run.footprints.by_bit[bit])
            code = _ordering_code(state, site, run.footprints.by_bit[bit].pipe, later.pipe)
            finding = replace(finding, missing_code=code)
            if is_same_fill:
                message = f"{finding.message}; it may already hold that value"
                finding = replace(finding, message=message, exemption="same-fill")
            run.verdicts.race(state, finding, points)


def _ordering_code(state: PathState, site: LintSite, earlier: str, later: str) -> str:
    event, dialect = f"{earlier}_{later}", site.dialect
    if earlier == later:
        return dialect.statements(dialect.barrier(later))
    id = next((id for id in _SPARE_IDS if (event, id) not in state.status), 0)
    return dialect.statements(dialect.set_call(event, id), dialect.wait_call(event, id))


def _race(site: LintSite, name: str, later: SureAccess, earlier_site: LintSite, earlier: SureAccess) -> Finding:
    does, did = ("writes" if each.is_write else "reads" for each in (later, earlier))
    doing = "writing" if earlier.is_write else "reading"
    event, dialect = f"{earlier.pipe}_{later.pipe}", site.dialect
    advice = f"between the two, add {dialect.set_call(event)} and {dialect.wait_call(event)}"
    if earlier.pipe == later.pipe:
        advice = f"between the two, add {dialect.barrier(later.pipe)}"
    elif dialect is CPP_API and "S" not in (earlier.pipe, later.pipe) and isinstance(later.base, AbstractBuffer | str):
        advice += ", or pass the tensor through a queue"
    return finding_at(
        site,
        "pipe-race",
        f"{later.pipe} {does} {name} while {earlier.pipe} may still be {doing} it",
        label=f"{later.pipe} {does} here",
        related=(related_at(earlier_site, f"{earlier.pipe} {did} the same bytes, and nothing orders the two"),),
        help=advice,
    )
