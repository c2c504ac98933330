"""Chooses each launch: the one that promises most for its size, given what the earlier ones reached."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from ascinterp.explore.aims import CONVINCING, Aims, cost
from ascinterp.explore.space import Candidate, Space
from ascinterp.explore.survey import Survey
from ascinterp.explore.trials import Trial, TrialRunner
from ascinterp.findings import Finding
from ascinterp.line_coverage import LineCoverage

MOST_STEPS = 150_000  # that a launch is expected to take
_ALWAYS_AFFORDABLE = 1 << 12  # elements
_NEIGHBOUR, _CONTROL = 2, 30  # what a launch is worth beside one that reached new lines, and beside a doubtful fault
_NEW_BUILD = 2  # times the price: each key and choice of types is parsed and linted by itself
_MOST_REFUSALS = 6  # in a space where nothing has run


@dataclass
class _KeyRecord:
    interest: float = 1.0
    largest: int = 0  # the elements of its largest launch that ended,
    steps: int = 0  # and the steps that this took


class Search:
    def __init__(self, survey: Survey, runner: TrialRunner) -> None:
        self._survey, self._runner = survey, runner
        self._met: set[Hashable] = set()
        self._keys: defaultdict[int | None, _KeyRecord] = defaultdict(_KeyRecord)
        self._bonuses: dict[Candidate, float] = {}
        self._setbacks: defaultdict[Space, int] = defaultdict(int)
        self._built: set[Hashable] = set()
        self._ceilings: dict[tuple[Space, int], int] = {}  # by the place of a length
        self.capacities: list[Finding] = []
        self.trials: list[Trial] = []
        self.refused = 0
        self.coverage = LineCoverage()

    def run(self, launches: int, on_launch: Callable[[str, int, int], None]) -> None:
        while len(self.trials) < launches and self.refused < 2 * launches + _MOST_REFUSALS:
            scores = {each: self._score(each, aims) for each, aims in self._survey.waiting.items()}
            best = max(scores, key=scores.__getitem__, default=None)
            if best is None or scores[best] <= 0:
                return
            aims = self._survey.waiting.pop(best)
            on_launch(best.label, len(self.trials), launches)
            trial = self._runner.launch(best)
            if trial and self._meets_capacity(trial):
                continue
            if trial:
                self._met.update(aims.keys() - ({CONVINCING} if trial.faults else set()))
                self._learn(trial)
            else:
                self.refused += 1
                self._setbacks[best.space] += 1

    def doubt(self, trial: Trial, finding: Finding) -> str:
        space, lengths, _ = trial.candidate
        return space.doubt(lengths, finding)

    def _meets_capacity(self, trial: Trial) -> bool:
        """Whether a buffer falls ever shorter as an unpromised length grows. Such lengths are then left out."""
        space, lengths, _ = trial.candidate
        places, faults = space.unpromised(lengths), trial.faults
        if not places or not faults or not all(map(_is_about_room, faults)):
            return False
        place = max(places, key=lengths.__getitem__)
        longer = self._survey.ask(space, tuple(n + 256 * (at in places) for at, n in enumerate(lengths)))
        again = longer and self._runner.launch(longer)
        if again and [each.message for each in again.faults] in ([], [each.message for each in faults]):
            return False
        self._ceilings[space, place] = max(lengths[place] // 8, *(own[place] for own in space.own))
        for fault in faults:
            context = f"{trial.candidate.label}, {fault.context}"
            self.capacities.append(
                replace(fault, context=context, exemption="beyond-the-case", help=space.advice(lengths))
            )
        return True

    def _score(self, candidate: Candidate, aims: Aims) -> float:
        if any(n > self._ceilings.get((candidate.space, at), n) for at, n in enumerate(candidate.lengths)):
            return 0
        forecast, record = candidate.forecast, self._keys[candidate.forecast.key]
        is_dear = record.steps * forecast.elements > MOST_STEPS * record.largest
        setbacks = self._setbacks[candidate.space]
        if is_dear and forecast.elements > _ALWAYS_AFFORDABLE or setbacks >= _MOST_REFUSALS:
            return 0
        gain = sum(worth for aim, worth in aims.items() if aim not in self._met) + self._bonuses.get(candidate, 0)
        # The first launch of a key is a small one, which tells what a large one would take.
        price = cost(forecast) if record.largest else cost(forecast) ** 2
        price *= 1 if (forecast.key, candidate.space.types) in self._built else _NEW_BUILD
        return (gain + 0.01) * record.interest / price / (1 + setbacks)

    def _learn(self, trial: Trial) -> None:
        self.trials.append(trial)
        space, _, forecast = trial.candidate
        self._built.add((forecast.key, space.types))
        record, before = self._keys[forecast.key], len(self.coverage.reached())
        if trial.report.coverage:
            self.coverage.merge(trial.report.coverage)
            trial.report.coverage = None  # it holds the parse
        if trial.report.completed and forecast.elements > record.largest:
            record.largest, record.steps = forecast.elements, trial.steps
        if any(not self.doubt(trial, finding) for finding in trial.faults):
            record.interest = 0  # its other launches would mostly meet the same fault
        elif trial.faults:
            self._setbacks[space] += 1
            if control := self._survey.control(space):
                self._bonuses[control] = _CONTROL
        elif not trial.report.completed:
            is_stuck = record.interest < 0.1 or any(each.rule == "limit" for each in trial.report.findings)
            record.interest = 0 if is_stuck else record.interest / 4
        else:
            self._setbacks[space] = 0
            if not trial.gaps:
                space.note_pass(trial.candidate)
            is_new = len(self.coverage.reached()) > before
            record.interest = 1 if is_new else 0.9 * record.interest
            self._bonuses |= dict.fromkeys(self._survey.around(trial.candidate) if is_new else (), _NEIGHBOUR)


def _is_about_room(finding: Finding) -> bool:
    """Only an overrun on the chip comes with a map of its memory."""
    return finding.rule == "ub-overflow" or (finding.rule == "out-of-bounds" and bool(finding.detail))
