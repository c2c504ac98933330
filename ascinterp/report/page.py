"""One self-contained HTML page about a run."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from importlib.resources import files
from os.path import basename
from typing import Any

from ascinterp.files import Files
from ascinterp.findings import Finding
from ascinterp.findings.text import plural, tally
from ascinterp.report.listing import Listing
from ascinterp.report.marks import chosen_lanes, spans
from ascinterp.report.markup import Content, Html, join, tag
from ascinterp.report.wording import (
    SHORTEST_STALL,
    THREAD_HEADS,
    caveats,
    duration,
    figures,
    ipc,
    pipe_counts,
    scope,
    setting,
    size,
    source_line,
    thread_rows,
)
from ascinterp.timing.profile import LaunchProfile, Profile
from ascinterp.timing.reasons import Reason, function_reasons, kernel_reasons, place
from ascinterp.timing.tracks import Placed

MOST_MARKS, MOST_BLOCKS, MOST_BUFFERS, MOST_LAUNCHES = 60_000, 8, 64, 50
HUES = 8


def render(
    file: str,
    verdict: str,
    findings: Sequence[Finding],
    profile: Profile,
    heat_maps: Sequence[dict[str, Any]],
    sources: Files,
) -> str:
    listing, launches = Listing(file, profile, findings, sources), list(profile.longest.values())
    timed = launches if profile.is_timed else []
    timelines = [_timeline(launch, listing, MOST_MARKS // len(timed)) for launch in timed]
    sections = {
        "Findings": join(_finding(finding, listing) for finding in findings),
        "Timeline": join(
            _kernel(launch, index, timelines[index], profile, listing) for index, launch in enumerate(timed)
        ),
        "Pipes": join(_counted_kernel(launch, profile) for launch in launches if not timed),
        "Vector functions": _functions(profile, listing),
        "SIMT functions": _threads(profile),
        "Golden errors": join(_heat_map(index, each) for index, each in enumerate(heat_maps)),
        "Memory": join(
            _memory(launch, kind, listing, len(launches) > 1) for launch in launches for kind in launch.buffers
        ),
        "Launches": _launches(profile) if timed else Html(),
        "Source": listing.render(),  # last, once every link has asked for its line
    }
    ids = {title: title.lower().replace(" ", "-") for title, content in sections.items() if content}
    heading = tag("h1", basename(file), tag(f"span.verdict.{verdict.lower().replace(' ', '-')}", verdict))
    body = (
        tag("header", heading, tag("nav", (tag("a", title, href=f"#{id}") for title, id in ids.items()))),
        tag(
            "main",
            tag("div.tiles", _tiles(profile, findings)),
            tag("p.quiet", " ".join(caveats(profile))),
            (tag("section", tag("h2", title), sections[title], id=id) for title, id in ids.items()),
        ),
    )
    # Nothing in the data can end its element, and the policy lets no script run but ours.
    data = json.dumps({"timelines": timelines, "heatMaps": heat_maps}, separators=(",", ":")).replace("<", "\\u003c")
    style, script = (Html(files(__package__).joinpath(name).read_text("utf-8")) for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = (
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        tag("title", f"{basename(file)}: ascinterp"),
        tag("style", style),
    )
    scripts = tag("script", Html(data), id="data", type="application/json"), tag("script", script)
    return "<!doctype html>\n" + tag(
        "html", tag("head", head), tag("body", body, tag("div", id="tip"), scripts), lang="en"
    )


def _tiles(profile: Profile, findings: Sequence[Finding]) -> Iterator[Html]:
    def tile(title: str, value: str, detail: str) -> Html:
        return tag("div.card.tile", tag("div.quiet", title), tag("div.value", value), tag("div.quiet", detail))

    if profile.longest and profile.is_timed:
        launch = max(profile.longest.values(), key=lambda launch: launch.timeline.cycles)
        yield tile("Estimated cycles", f"{launch.timeline.cycles:,}", duration(launch))
        yield tile("Bounding pipe", launch.bound.label, f"busy {launch.bound.share:.0%} of the time")
        for function in profile.functions[:1]:
            yield tile("Estimated IPC", ipc(function.total), function.name)
    yield tile("Findings", f"{len(findings):,}", tally(findings) or "none")


def _table(heads: str, rows: Iterable[Sequence[Content]]) -> Html:
    """`heads` are separated by "|", and ">" before one marks a column of numbers."""
    kinds = [(".number" if head.startswith(">") else "", head.lstrip(">")) for head in heads.split("|")]
    cells = (tag("tr", (tag(f"td{kind}", cell) for (kind, _), cell in zip(kinds, row, strict=True))) for row in rows)
    head = tag("thead", tag("tr", (tag(f"th{kind}", text) for kind, text in kinds)))
    return tag("div.scroll", tag("table", head, tag("tbody", cells)))


def _finding(finding: Finding, listing: Listing) -> Html:
    places = [(finding.location, finding.label, finding.context), *finding.related]
    return tag(
        f"div.card.finding.{finding.severity}",
        tag("p", tag("b.rule", f"{finding.severity}[{finding.rule}]"), " ", tag("b", finding.message)),
        (
            tag(
                "div.where",
                listing.link(at),
                " ",
                tag("span.quiet", context),
                tag("pre", source_line(at, listing.files).strip()[:200]),
                label,
            )
            for at, label, context in places
        ),
        tag("pre", finding.detail) if finding.detail else None,
        tag("p.advice", tag("b", "Help: "), finding.help) if finding.help else None,
    )


def _reason(subject: str, reason: Reason) -> Html:
    advice = tag("p.advice", tag("b", "Try: "), reason.advice) if reason.advice else None
    return tag("div.reason", tag("p", tag("b", f"{subject}: "), reason.text.replace(" -> ", " → ")), advice)


def _counted_kernel(launch: LaunchProfile, profile: Profile) -> Html:
    heading = tag("h3", launch.kernel, tag("span.quiet", f" {setting(launch, profile)}"))
    return join(heading, tag("div.card", _table("pipe|>operations|>bytes", pipe_counts(launch))))


def _kernel(launch: LaunchProfile, index: int, drawn: dict[str, Any], profile: Profile, listing: Listing) -> Html:
    rows = []
    for use in (use for use in launch.pipes if use.operations):
        bar = tag("div.bar", tag("div", style=f"width:{use.share:.1%};background:var(--{use.pipe})"))
        stalls = (
            tag("div", f"{stall.share:.0%} at ", listing.link(stall.location), f" for {stall.awaited}")
            for stall in use.stalls[:3]
            if stall.share >= SHORTEST_STALL
        )
        name = tag("b", use.label), tag("span.chip", "bound") if use is launch.bound else None
        rows.append((name, f"{use.share:.0%}", bar, size(use.bytes), stalls))
    controls = (
        tag("select", aria_label="Block"),
        (tag("button", text, data_zoom=zoom) for text, zoom in (("+", 0.5), ("−", 2), ("Fit", 0))),
        tag("label", Html('<input type="checkbox" checked>'), " Arrows"),
        tag("span.quiet", "Drag to pan, Ctrl+scroll to zoom, click for the line. Hatching is a wait."),
    )
    return join(
        tag("h3", launch.kernel, tag("span.quiet", f" {setting(launch, profile)}")),
        tag(
            "div.card",
            (_reason(reason.limit[:1].upper() + reason.limit[1:], reason) for reason in kernel_reasons(launch)),
            tag(
                "div.timeline",
                tag("div.controls", controls),
                tag("canvas", role="img", aria_label="Pipe timeline"),
                data_index=index,
            ),
            tag("p.quiet", f"The picture holds {drawn['shown']}.") if drawn["shown"] else None,
            _table("pipe|>est. busy||>bytes|waits", rows),
        ),
    )


def _timeline(launch: LaunchProfile, listing: Listing, budget: int) -> dict[str, Any]:
    """Words that repeat are kept once, as labels: [name, place, anchor, detail]."""
    lanes, until, shown = chosen_lanes(launch, budget, MOST_BLOCKS)
    numbers = {lane.track: number for number, lane in enumerate(lanes)}
    labels: dict[Any, int] = {}
    drawn = []
    for lane in lanes:
        track = lane.track
        work = [(round(m.start), round(m.end), labels.setdefault(m[2:], len(labels))) for m in spans(lane, until)]
        waits = [
            (
                round(start),
                round(end),
                labels.setdefault(
                    (f"wait for {name}", at[0].location, f"from {sender.track.core} {sender.track.pipe}"), len(labels)
                ),
                numbers.get(sender.track, -1),
                round(sender.time or 0),
            )
            for start, end, name, at, sender in lane.arrows
            if start < until
        ]
        name = f"{track.core.removeprefix(f'block {track.block}')} {track.pipe}".strip()
        drawn.append({"block": track.block, "name": name, "pipe": track.pipe, "spans": work, "waits": waits})
    ends = launch.timeline.ends
    return {
        "shown": shown,
        "last": max(ends, key=lambda block: ends[block]),
        "lanes": drawn,
        "labels": [(name, place(at) if at else "", listing.anchor(at), detail) for name, at, detail in labels],
    }


def _threads(profile: Profile) -> Html:
    return tag("div.card", _table("|>".join(THREAD_HEADS), thread_rows(profile))) if profile.threads else Html()


def _functions(profile: Profile, listing: Listing) -> Html:
    rows, reasons = [], []
    for function in profile.functions:
        total, why = function.total, function_reasons(function, profile.model) if profile.is_timed else []
        name = tag("b", function.name), " ", listing.link(function.typical.location)
        estimates = [f"{total.cycles:,}", ipc(total), why[0].limit] if why else []
        rows.append((name, f"{function.calls:,}", *figures(total, "0"), *estimates))
        reasons += [_reason(function.name, reason) for reason in why if not function.is_tensor_call or len(rows) == 1]
    heads = "name|>calls|>exec|>loads|>stores|>barriers|>UB ↔ registers"
    heads += "|>est. cycles|>est. IPC|limit" if profile.is_timed else ""
    note = tag("p.quiet", f"With LocalTensor calls, {scope(profile)}.")
    return join(note, tag("div.card", _table(heads, rows), reasons)) if rows else Html()


def _heat_map(index: int, heat: dict[str, Any]) -> Html:
    about = f" {heat['dtype']}{heat['shape']}" + (f", at {heat['label']}" if heat["label"] else "")
    counts = f"{heat['differing']:,} of {plural(heat['compared'], 'element')} differ ({heat['tolerance']})."
    layout = f" Rows of {heat['grid'][1]:,} elements; a cell shows its worst."
    legend = tag(
        "div.legend",
        "exact",
        tag("i.within"),
        "at the tolerance",
        tag("i.beyond"),
        "1,000 times it",
        tag("i.unwritten"),
        "unwritten",
    )
    picture = tag("canvas.heat", data_index=index, role="img", aria_label=f"Errors in {heat['name']}")
    return join(
        tag("h3", heat["name"], tag("span.quiet", about)),
        tag("div.card", tag("p", tag("b", counts), layout), picture, legend),
    )


def _memory(launch: LaunchProfile, kind: str, listing: Listing, names_kernel: bool) -> Html:
    buffers, capacity = launch.buffers[kind], launch.chip.memories[kind]
    reach = max(buffer.start + buffer.size for buffer in buffers)
    hues = {name: index % HUES for index, name in enumerate(dict.fromkeys(buffer.name for buffer in buffers))}

    def bar(shown: Sequence[Placed], extent: int) -> Html:
        boxes = (
            tag(
                "div",
                title=name,
                style=f"left:{start / extent:.3%};width:{count / extent:.3%};background:var(--hue{hues[name]})",
            )
            for name, start, count, _ in shown
        )
        return tag("div.bar.map", boxes)

    rows = [
        (
            tag("b", b.name),
            tag("code", f"{b.start:#07x}..{b.start + b.size:#07x}"),
            size(b.size),
            bar([b], max(reach, 1)),
            listing.link(b.location),
        )
        for b in buffers[:MOST_BUFFERS]
    ]
    about = f" buffers reach {size(reach)} of {size(capacity)}" + f", in {launch.kernel}" * names_kernel
    more = tag("p.quiet", f"And {len(buffers) - len(rows):,} more.") if len(buffers) > len(rows) else None
    whole = bar(buffers[: 16 * MOST_BUFFERS], max(capacity, reach))
    return join(
        tag("h3", kind, tag("span.quiet", about)),
        tag("div.card", whole, _table("buffer|addresses|>size||placed at", rows), more),
    )


def _launches(profile: Profile) -> Html:
    rows = [(kernel, label, f"{cycles:,}") for kernel, label, cycles in profile.history[:MOST_LAUNCHES]]
    rows.append((f"all {len(profile.history):,}", "", f"{profile.cycles:,}"))
    return tag("div.card", _table("kernel|sizes|>est. cycles", rows)) if len(profile.history) > 1 else Html()
