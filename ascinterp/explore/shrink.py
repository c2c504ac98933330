"""Makes a failing launch smaller, while it breaks the same rule on the same line."""

from ascinterp.explore.space import Candidate
from ascinterp.explore.survey import Survey
from ascinterp.explore.trials import FaultPlace, Trial, TrialRunner, fault_of

MOST_LAUNCHES = 24
_MOST_ELEMENTS = 1 << 25  # in all of them
_NEAR = 1 << 16  # a longer length is found to within a sixteenth


class Shrinker:
    def __init__(self, survey: Survey, runner: TrialRunner, trial: Trial, fault: FaultPlace) -> None:
        self._survey, self._runner, self._fault = survey, runner, fault
        self._best = trial
        self._tried: set[Candidate] = set()

    def smallest(self) -> Trial:
        first = self._best.candidate
        for place in sorted(range(len(first.lengths)), key=lambda place: first.lengths[place]):
            self._fails(self._with(place, 1))
        self._try_known()
        for place in sorted(range(len(first.lengths)), key=lambda place: -first.lengths[place]):
            self._lower(place)
        return self._best

    def _try_known(self) -> None:
        """A fault often starts just past a threshold, where the outline of the tiling becomes that of this launch."""
        space, _, forecast = self._best.candidate
        alike = [each for each in self._survey.candidates if each.space is space and each.forecast.key == forecast.key]
        alike = sorted((each for each in alike if each.forecast.elements < forecast.elements), key=_elements)
        low, high = 0, len(alike)
        while low < high and len(self._tried) < MOST_LAUNCHES // 2:
            middle = (low + high) // 2
            low, high = (low, middle) if self._fails(alike[middle]) else (middle + 1, high)

    def _lower(self, place: int) -> None:
        """Steps of a multiple of 32 keep a tail as it is, so they come first."""
        for step in (32, 1):
            low = 0
            while (high := self._best.candidate.lengths[place]) - low > max(step, high // 16 * (high > _NEAR)):
                middle = high - max((high - low) // 2 // step, 1) * step
                if not self._fails(self._with(place, middle)):
                    low = middle

    def _with(self, place: int, length: int) -> Candidate | None:
        space, lengths, _ = self._best.candidate
        if self._is_spent:
            return None
        return self._survey.ask(space, (*lengths[:place], length, *lengths[place + 1 :]))

    @property
    def _is_spent(self) -> bool:
        return len(self._tried) >= MOST_LAUNCHES or sum(map(_elements, self._tried)) > _MOST_ELEMENTS

    def _fails(self, candidate: Candidate | None) -> bool:
        if not candidate or self._is_spent or candidate in self._tried:
            return False
        if (_elements(candidate), sum(candidate.lengths)) >= (
            _elements(best := self._best.candidate),
            sum(best.lengths),
        ):
            return False
        self._tried.add(candidate)
        trial = self._runner.launch(candidate)
        same = [each for each in trial.faults if fault_of(each) == self._fault] if trial else []
        if not trial or not same or candidate.space.doubt(candidate.lengths, same[0]):
            return False
        self._best = trial
        return True


def _elements(candidate: Candidate) -> int:
    return candidate.forecast.elements
