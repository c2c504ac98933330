"""Makes the finding for a mismatch, and the line for a match."""

from collections.abc import Sequence

import numpy as np

from ascinterp.findings import Finding, Location, Related
from ascinterp.findings.text import plural
from ascinterp.golden.compare import Comparison
from ascinterp.golden.elements import cast, is_integer
from ascinterp.golden.patterns import DESCRIBERS, WHERE, Describer, Mismatch
from ascinterp.golden.tally import Errors, Tally

WORST_SHOWN = 5
WRITERS_SHOWN = 3
MOST_NEAR_TIES = 0.05  # a larger share of elements that are one step off is no accident of rounding
FEWEST_FOR_BIAS = 32  # fewer errors can lean by chance


def mismatch_finding(
    mismatch: Mismatch, kernel: Location, describers: Sequence[Describer] = (), hints: Sequence[str] = ()
) -> Finding:
    """It points at the line that wrote most of the wrong elements. The caller's describers say where, if they can."""
    comparison = mismatch.comparison
    name = comparison.name
    with np.errstate(all="ignore"):
        phrases = [phrase for describe in describers if (phrase := describe(mismatch))]
        others = [describe for describe in DESCRIBERS if not phrases or describe not in WHERE]
        phrases += [phrase for describe in others if (phrase := describe(mismatch))]
    message = (
        f"`{name}` differs from its golden in {comparison.differing:,} of {plural(comparison.compared, 'element')}"
    )
    if phrases:
        message += ": " + "; ".join(phrases)
    worst = _worst(comparison)
    detail = "\n".join([*_table(comparison, worst), _errors(comparison)])
    why = f"to see how the worst one was made, run again with --why '{_element(comparison, worst[0])}'"
    help = "\n".join([*_advice(comparison), *hints, why])

    counts = np.bincount(mismatch.writer[comparison.wrong & (mismatch.writer >= 0)])
    places: list[Related] = []
    for id in np.argsort(-counts, kind="stable")[: min(WRITERS_SHOWN, np.count_nonzero(counts))]:
        core, at = mismatch.writers[id]
        writer = core.related(at, f"wrote {counts[id]:,} of the wrong elements")
        if all(writer.location != other.location for other in places):
            places.append(writer)
    if not places and (id := _neighbour(mismatch)) >= 0:
        core, at = mismatch.writers[id]
        places.append(core.related(at, "wrote the elements beside the unwritten ones"))
    location, label, context = places[0] if places else (kernel, f"nothing here wrote those elements of `{name}`", "")
    return Finding("golden-mismatch", "error", message, location, label, context, tuple(places[1:]), help, detail)


def match_line(tally: Tally) -> str:
    errors = tally.errors
    worst = f", largest error {errors.absolute:.2g}" if errors and not tally.is_exact else ""
    if errors and tally.compared >= FEWEST_FOR_BIAS and _leans(errors):
        worst += f", bias {errors.bias:+.2g} ULPs"
    if tally.excused:
        worst += f", but for {tally.excused:,} {'near misses' if tally.tolerance.near_miss else 'one step off'}"
    elements = plural(tally.compared, "element")
    return f"`{tally.name}` matches in {elements} ({tally.tolerance_text}{worst})"


def _leans(errors: Errors) -> bool:
    """As a wrong rounding mode does: by little, and to one side. A tolerance lets that pass."""
    return errors.ulps <= 2 and abs(errors.bias) >= 0.25


def _neighbour(mismatch: Mismatch) -> int:
    """Who wrote the nearest element before the first wrong one, or else after it."""
    writer = mismatch.writer.reshape(-1)
    first = int(np.argmax(mismatch.comparison.wrong))
    written = np.flatnonzero(writer >= 0)
    return int(writer[written[max(int(np.searchsorted(written, first)) - 1, 0)]]) if written.size else -1


def _worst(comparison: Comparison) -> list[int]:
    places = np.flatnonzero(comparison.wrong)
    unwritten = comparison.unwritten.reshape(-1)[places]
    badness = np.nan_to_num(np.abs(comparison.distance.reshape(-1)[places]), nan=np.inf)
    return [int(place) for place in places[np.argsort(np.where(unwritten, 0, -badness), kind="stable")[:WORST_SHOWN]]]


def _element(comparison: Comparison, place: int) -> str:
    return f"{comparison.name}[{', '.join(map(str, np.unravel_index(place, comparison.wrong.shape)))}]"


def _table(comparison: Comparison, places: Sequence[int]) -> list[str]:
    rows = [("worst", "got", "golden", "absolute", "relative", "ULPs")]
    for place in places:
        index = np.unravel_index(place, comparison.wrong.shape)
        got, want, error = comparison.got[index], comparison.want[index], abs(comparison.distance[index])
        element = _element(comparison, place)
        if comparison.unwritten[index]:
            rows.append((element, "unwritten", _number(want), "", "", ""))
            continue
        with np.errstate(all="ignore"):
            sizes = (error, error / abs(float(want)), comparison.ulps[index])
        absolute, relative, ulps = (f"{size:.3g}" if np.isfinite(error) else "" for size in sizes)
        rows.append((element, _number(got), _number(want), absolute, relative, ulps))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]


def _number(value: object) -> str:
    return f"{value:.9g}" if isinstance(value, float) else str(value)


def _errors(comparison: Comparison) -> str:
    tolerance = f"tolerance for {comparison.dtype.name}: {comparison.tally.tolerance_text}"
    if not (errors := comparison.errors):
        return tolerance
    return (
        f"largest error: absolute {errors.absolute:.3g}, relative {errors.relative:.3g}, {errors.ulps:.3g} ULPs; "
        f"bias {errors.bias:+.3g} ULPs\n{tolerance}"
    )


def _advice(comparison: Comparison) -> list[str]:
    dtype, want = comparison.dtype, comparison.want[comparison.wrong & ~comparison.unwritten]
    if not want.size:
        return ["check the loop bounds and copy lengths for the last tile and the last core"]
    if dtype.kind != "float" and (cast(want, dtype) != want).any():
        how = "wrap" if is_integer(want) else "truncate; rint(), floor() and clamp() give other roundings"
        return [f"the golden has values that {dtype.name} cannot hold: cast it with ({dtype.name}) to {how}"]
    errors = comparison.errors
    if errors and _leans(errors):
        return [f"the errors lean {'upward' if errors.bias > 0 else 'downward'}: check the rounding mode of each cast"]
    if (dtype.bits <= 8 or dtype.kind != "float") and comparison.one_step_off[comparison.wrong].all():
        share = comparison.differing / comparison.compared
        if share <= MOST_NEAR_TIES or comparison.tolerance.allow_differing:
            return [f"{share:.2%} are one step off; if a quantiser may round those either way, see `allow_differing`"]
    if comparison.atol.ndim and errors and errors.absolute <= 100 * comparison.tally.largest_atol:
        return ["the default tolerance allows for rounding alone: if the kernel approximates, set `rtol` and `atol`"]
    return []
