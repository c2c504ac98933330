"""Suggestions for misspelt names."""

from collections.abc import Iterable

MOST_LISTED = 12


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, else a list of them, else nothing."""
    from difflib import get_close_matches  # every command imports this module, and few make a mistake

    by_lower = {candidate.lower(): candidate for candidate in known}
    name = name[:200].lower()
    swapped = [candidate for candidate in by_lower if len(candidate) == len(name) and sorted(candidate) == sorted(name)]
    if close := get_close_matches(name, swapped, n=1, cutoff=0.5) or get_close_matches(name, by_lower, n=1):
        return f"; did you mean `{by_lower[close[0]]}`?"
    if 0 < len(by_lower) <= MOST_LISTED:
        return f"; choose from {', '.join(by_lower.values())}"
    return ""
