"""A buffer that one pipe uses straight after another, with no synchronisation of any kind between them."""

from collections.abc import Iterable
from typing import NamedTuple

from ascinterp.findings import Finding
from ascinterp.lint_rules.accesses import OPERATIONS, TensorUse, accesses
from ascinterp.lint_rules.analysis.state import LintSite
from ascinterp.lint_rules.analysis.step import Step, related_at
from ascinterp.lint_rules.analysis.values import AbstractPointer
from ascinterp.lint_rules.flags import SETS, WAITS, event_of
from ascinterp.lint_rules.program import Rule

ORDERING = ("sync.", "mutex.", "cross_core.", "soft_sync.", "queue.", "tpipe.")
HARMLESS = ("sync.FetchEventID", "sync.AllocEventID", "tpipe.Get")
# With auto-sync, a scalar access waits for the pipe before it, and the next pipe waits for the scalar unit.
SCALAR_ACCESSES = ("tensor.GetValue", "tensor.SetValue", "tensor.Element", "system.", "debug.", "cache.")
MOST_PENDING = 32


class Pending(NamedTuple):
    """The key of a note: a write that nothing has signalled the end of."""

    start: AbstractPointer
    pipe: str


class UnsynchronisedUse(Rule):
    names = ("pipe-race",)
    watches = (*OPERATIONS, *ORDERING, *SCALAR_ACCESSES)

    def visit(self, step: Step) -> None:
        if step.op in OPERATIONS:
            self._use(step, accesses(step))
        elif step.op == "tensor.GetValue" and not self.program.auto_sync:
            start = step.value("self")
            is_first = step.value("index") == 0
            self._use(
                step, [TensorUse("self", start, "S", False)] if is_first and isinstance(start, AbstractPointer) else []
            )
        elif step.op in SETS + WAITS:  # half a pair is another rule's fault
            self._signalled(step, (event_of(step) or "").partition("_")[0])
        elif step.op == "sync.PipeBarrier":
            if step.enumerator("pipe") in ("PIPE_ALL", None):
                self._signalled(step, "")
        elif step.op not in HARMLESS and not step.op.endswith(("Idx", "Num")):
            self._signalled(step, "")

    def _signalled(self, step: Step, pipe: str) -> None:
        """Forget the writes of a pipe, or of all."""
        notes = step.state.notes
        for key in [key for key in notes if isinstance(key, Pending) and pipe in (key.pipe, "")]:
            del notes[key]

    def _use(self, step: Step, uses: Iterable[TensorUse]) -> None:
        notes, finding = step.state.notes, None
        for access in uses:
            for pipe in ("MTE2", "V"):
                earlier: LintSite | None = notes.get(Pending(access.start, pipe)) if pipe != access.pipe else None
                if earlier and not access.is_write:
                    del notes[Pending(access.start, pipe)]
                    finding = finding or self._race(step, access, pipe, earlier)
            if access.is_write:
                self._written(step, access)
        step.judge("race", finding)

    def _written(self, step: Step, access: TensorUse) -> None:
        notes = step.state.notes
        notes[Pending(access.start, access.pipe)] = step.site
        pending = [key for key in notes if isinstance(key, Pending)]
        if len(pending) > MOST_PENDING:
            del notes[pending[0]]

    def _race(self, step: Step, access: TensorUse, pipe: str, earlier: LintSite) -> Finding:
        event = f"HardEvent::{pipe}_{access.pipe}"
        return step.finding(
            "pipe-race",
            f"{access.pipe} reads {step.named(access.parameter, 'a buffer')} while {pipe} may still be writing it",
            label=f"{access.pipe} reads here",
            related=(related_at(earlier, f"{pipe} writes the same bytes, and nothing orders the two"),),
            help=f"between the two, add SetFlag<{event}> and WaitFlag<{event}>, or pass the tensor through a queue",
        )
