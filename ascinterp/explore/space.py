"""What the search knows of a set of launches that differ only in some lengths."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from ascinterp.cases.case import Case
from ascinterp.cases.job import Job
from ascinterp.findings import Finding
from ascinterp.frontend import Source
from ascinterp.session import Hooks, SourceCache

Lengths = tuple[int, ...]  # a value for each length that may vary


class Forecast(NamedTuple):
    """What can be told of a launch without making it."""

    key: int | None
    blocks: int
    elements: int  # of all its tensors
    byte_count: int
    shape: tuple[int, ...]  # of its largest tensor
    tiling: bytes = b""  # with any other numbers that the kernel is given
    crash: str = ""  # where the host code fails, if it does


class Space(ABC):
    source: Source
    start: Lengths  # those of the launch that it was made from
    own: Sequence[Lengths] = ()  # launches that the user wrote
    types: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()  # what else sets it apart, such as an attribute's value
    refusal = ""  # why the latest launch without a forecast has none

    def fitted(self, lengths: Lengths) -> Lengths:
        """The nearest that keep what is known of the kernel's preconditions."""
        return lengths

    @abstractmethod
    def least_elements(self, lengths: Lengths) -> int:
        """An estimate that costs nothing."""

    @abstractmethod
    def forecast(self, lengths: Lengths) -> Forecast | None:
        """None if the launch is refused."""

    @abstractmethod
    def job(self, lengths: Lengths, hooks: Hooks, sources: SourceCache) -> Job:
        """Raises UsageError if the launch proves to be none that a caller could make."""

    @abstractmethod
    def label(self, lengths: Lengths) -> str:
        """The launch in a few words."""

    def note_pass(self, candidate: "Candidate") -> None:  # noqa: B027 - most spaces rest on no guess
        """A launch that passes may bear out a guess."""

    def doubt(self, lengths: Lengths, finding: Finding) -> str:
        """Why the launch or the golden may be at fault, and not the kernel."""
        return ""

    def unpromised(self, lengths: Lengths) -> list[int]:
        """The places of the lengths that are greater than anything says that the kernel can take."""
        return []

    def advice(self, lengths: Lengths) -> str:
        """For a user who thinks that a launch was unfair."""
        return ""

    def cases(self, lengths: Lengths, job: Job) -> list[Case]:
        """Ways to write the launch down, the plainest first. The last one is exact."""
        return [job.case]


class Candidate(NamedTuple):
    space: Space
    lengths: Lengths
    forecast: Forecast

    @property
    def is_convincing(self) -> bool:
        """Whether its passing bears out a guess. With a length of 1, layouts that differ look alike."""
        return math.prod(self.forecast.shape) >= 64 and 1 not in self.lengths

    @property
    def label(self) -> str:
        return self.space.label(self.lengths)
