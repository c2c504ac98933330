"""The exit statuses, and the words of a last line."""

from typing import NamedTuple

from ascinterp.colours import style

PASSED = 0
FAILED = 1
BAD_CALL = 2
UNDECIDED = 3
INTERRUPTED = 130


class Verdict(NamedTuple):
    word: str
    colour: str

    def styled(self, width: int = 0) -> str:
        return style(self.word.ljust(width), fg=self.colour, bold=True)


VERDICTS = {
    PASSED: Verdict("ok", "green"),
    FAILED: Verdict("FAILED", "red"),
    BAD_CALL: Verdict("error", "red"),
    UNDECIDED: Verdict("no verdict", "yellow"),
    INTERRUPTED: Verdict("no verdict", "yellow"),
}


def uncompared_words(uncompared: int, launches: int) -> str:
    """Nothing if every launch was compared with a golden."""
    if not uncompared:
        return ""
    return "no values were compared" + (f" in {uncompared:,} of {launches:,} launches" if uncompared < launches else "")
