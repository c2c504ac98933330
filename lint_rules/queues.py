"""A queue's buffers go round: AllocTensor, EnQue, DeQue, FreeTensor."""

from typing import NamedTuple

from ascinterp import ir
from ascinterp.findings.text import plural
from ascinterp.lint_rules.analysis.state import PathState
from ascinterp.lint_rules.analysis.step import Step, finding_at
from ascinterp.lint_rules.analysis.values import BufferOwner
from ascinterp.lint_rules.analysis.verdicts import AT_END
from ascinterp.lint_rules.analysis.walk import PathWalk
from ascinterp.lint_rules.program import Rule
from ascinterp.spec.chips import MOST_BUFFERS

MOVES = ("queue.AllocTensor", "queue.EnQue", "queue.DeQue", "queue.FreeTensor")


class Fill(NamedTuple):
    buffers: int | None
    in_use: int = 0
    queued: int = 0


class Queues(Rule):
    """A channel is a queue. An idle one has no status, so paths that differ only in the queues they set up can join."""

    names = ("queue-misuse", "flag-leak")
    watches = ("queue.", "tpipe.InitQueue", "tpipe.Reset")
    balances = (*MOVES, "tpipe.InitQueue")
    takes_turns = True

    def start(self, run: PathWalk, state: PathState) -> None:
        self.written: dict[BufferOwner, str] = {}

    def visit(self, step: Step) -> None:
        if step.op.startswith("queue.New"):
            return
        state = step.state
        queue = step.value("queue" if step.op == "tpipe.InitQueue" else "self")
        if step.op.startswith("tpipe.Reset"):
            for other in [other for other in self.written if _is_busy(fill_of(state, other))]:
                state.forget(other)
        elif not isinstance(queue, BufferOwner):
            for other in self.written:
                state.forget(other)
        elif queue in state.already_failed or not step.run.turn.follows(queue):
            return
        elif step.op == "tpipe.InitQueue":
            self._initialise(step, queue)
        elif fill := fill_of(state, queue):
            self._move(step, queue, fill)

    def finish(self, run: PathWalk, state: PathState) -> None:
        for (queue, _), fill in list(state.status.items()):
            if not (isinstance(queue, BufferOwner) and isinstance(fill, Fill) and run.turn.follows(queue)):
                continue
            if fill.in_use and fill.queued and not run.chip.has_mutexes:  # there, EnQue sets a flag
                finding = finding_at(
                    state.sites[queue, "queued"][1],
                    "flag-leak",
                    f"a tensor is left in {self.written[queue]}, so its flag is still set when the kernel ends",
                    label="put in here, and never taken out",
                    help="DeQue the tensor and free it, on every path",
                )
                run.verdicts.fail(state, queue, finding, (AT_END, 0), after=state.already_failed)
            elif fill.in_use:
                finding = finding_at(
                    state.sites[queue, "allocated"][1],
                    "queue-misuse",
                    f"a tensor of {self.written[queue]} is never freed",
                    exemption="tensor-never-freed",
                    label="allocated here",
                    help="call FreeTensor when its last reader has been issued",
                )
                run.verdicts.fail(state, queue, finding, (AT_END, 0), after=state.already_failed)

    def _initialise(self, step: Step, queue: BufferOwner) -> None:
        type, count = step.call.arguments["queue"].type, step.value("count")
        # Depth 0 and the configured queues hand out their buffers by other rules.
        if isinstance(type, ir.Handle) and type.arguments.get("depth") and type.arguments.get("mask") == 0:
            self.written[queue] = step.named("queue", "the queue")
            fill = Fill(count if isinstance(count, int) else None)
            queue.idle = queue.idle or fill
            step.state.untracked -= {queue}
            _set_fill(step.state, queue, fill)

    def _move(self, step: Step, queue: BufferOwner, fill: Fill) -> None:
        name, (buffers, in_use, queued) = self.written[queue], fill
        message = advice = ""
        if step.op == "queue.AllocTensor":
            step.state.sites[queue, "allocated"] = step.run.steps, step.site
            if in_use == buffers:
                message = f"AllocTensor on {name}, which has {plural(in_use, 'buffer')} and none free"
                advice = "free a tensor first, or give the queue more buffers in InitBuffer"
            in_use += 1
        elif step.op == "queue.EnQue":
            step.state.sites[queue, "queued"] = step.run.steps, step.site
            queued += 1
        elif step.op == "queue.DeQue":
            if not queued:
                message, advice = f"DeQue on {name}, which is empty", "EnQue the tensor once its producer is issued"
            queued -= 1
        elif step.op == "queue.FreeTensor":
            if not in_use:
                message = f"FreeTensor on {name}, which has no tensor in use"
                advice = "free each tensor once, to the queue that it came from"
            in_use -= 1
        elif step.op != "queue.FreeAllEvent":
            queued = MOST_BUFFERS  # the kernel asks the queue how full it is, and lint does not follow the answer
        if message:
            step.fail(queue, step.finding("queue-misuse", message, help=advice))
        elif max(in_use, queued) >= MOST_BUFFERS:
            step.state.forget(queue)
        else:
            _set_fill(step.state, queue, Fill(buffers, in_use, queued))


def fill_of(state: PathState, queue: BufferOwner) -> Fill | None:
    """None if it is not known."""
    is_lost = state.is_untracked(queue) or queue in state.already_failed
    fill = state.status.get((queue, None), None if is_lost else queue.idle)
    return fill if isinstance(fill, Fill) else None


def _set_fill(state: PathState, queue: BufferOwner, fill: Fill) -> None:
    if fill == queue.idle and not state.is_untracked(queue):
        state.status.pop((queue, None), None)
    else:
        state.status[queue, None] = fill


def _is_busy(fill: Fill | None) -> bool:
    return bool(fill and (fill.in_use or fill.queued))
