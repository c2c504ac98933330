"""Turns a trace into a few steps on whole arrays.

Each node gets a depth, one more than that of any node or overlapping access that it must follow. Nodes of one
call site at one depth cannot depend on each other, so they make one step. Loops of any shape, moving pointers and
aliased buffers need no analysis of their own.
"""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ascinterp.interpreter.vf.analysis import Analysis
from ascinterp.interpreter.vf.shapes import Rows
from ascinterp.interpreter.vf.steps import Fetch, Fold, Join, Load, Pick, PlanStep, make_step
from ascinterp.ops.reg.forms import Blend, ComputeNode, RegAccess, bytes_under
from ascinterp.ops.reg.recorder import ANY_MASK

NodeInputs = dict[int, Sequence[int]]  # for each node that needs to run, in program order
Home = tuple[int, int]  # the step that computes a node, and its row there


def plan(analysis: Analysis) -> list[PlanStep]:
    trace = analysis.trace
    inputs = _needed(analysis)
    folded = _fold_chains(analysis, inputs)
    homes: dict[int, Home] = {}
    sizes: list[int] = []
    steps: list[PlanStep] = []
    for nodes in _groups(analysis, inputs, folded):
        form = trace.nodes[nodes[0]].form
        columns: list[Sequence[int]] = list(zip(*(inputs[node] for node in nodes), strict=True))
        step: PlanStep
        if nodes[0] in folded:
            assert isinstance(form, ComputeNode)
            step, columns = Fold(form, len(nodes)), [[node for column in columns for node in column]]
        else:
            step = make_step(trace, nodes)
            if isinstance(form, ComputeNode) and form.broadcasts:
                shortened = [column[:1] if len(set(column)) == 1 else column for column in columns]
                columns = shortened if max(map(len, shortened)) == len(nodes) else columns
        if isinstance(step, Load):
            step.copies = _is_overwritten(analysis, step)
        rows = [[homes[node] for node in column] for column in columns]
        step.inputs = [_fetch(column, sizes) for column in rows]
        step.sources = list({source for column in rows for source, _ in column})
        homes.update((node, (len(steps), row)) for row, node in enumerate(nodes))
        step.size, step.width = len(nodes), form.width
        sizes.append(len(nodes))
        steps.append(step)
    return steps


def _needed(analysis: Analysis) -> NodeInputs:
    """Leaves out dead nodes, masking that changes no live lane, and shuffles that the next one undoes."""
    trace, live = analysis.trace, analysis.live
    same_as = list(range(len(live)))
    inputs: NodeInputs = {}
    for position, (form, given, _, _, _) in enumerate(trace.nodes):
        if isinstance(form, Blend) and live[position]:
            sure, may = trace.bounds.get(given[0], ANY_MASK)
            if not live[position] & ~bytes_under(form.gate, sure):
                same_as[position] = same_as[given[1]]
                continue
            if not live[position] & bytes_under(form.gate, may):
                same_as[position] = same_as[given[2]]
                continue
        if isinstance(form, RegAccess) and form.writes and not trace.is_dynamic(trace.nodes[position]):
            given = given[:1]  # the step knows the mask
        inputs[position] = [same_as[node] for node in given]
        if isinstance(form, ComputeNode) and len(given) == 1:
            placing = trace.nodes[same_as[given[0]]].form
            if isinstance(placing, ComputeNode) and placing.places:
                inner = inputs[same_as[given[0]]][0]
                width = trace.nodes[inner].form.width
                if form.takes == placing.places and form.width == width:
                    same_as[position] = inner
                    del inputs[position]
                elif placing.places[1:] == (0, 1) and form.extent <= width:
                    inputs[position] = [inner]
    # An input with no live byte still has to be there, so this is not the same as having live bytes.
    wanted = {node for node in inputs if live[node] and not isinstance(trace.nodes[node].form, ComputeNode)}
    for node in reversed(inputs):
        if node in wanted:
            wanted.update(inputs[node])
    return {node: given for node, given in inputs.items() if node in wanted}


def _fold_chains(analysis: Analysis, inputs: NodeInputs) -> set[int]:
    """Gives the last link of each accumulator chain every term as an input, and removes the other links."""
    nodes = analysis.trace.nodes
    uses = Counter(node for given in inputs.values() for node in given)
    folded: set[int] = set()
    for position in list(inputs):
        form, _, stack, _, _ = nodes[position]
        if not isinstance(form, ComputeNode) or not form.fold:
            continue
        first, second = inputs[position]
        for link, term in ((first, second), (second, first)):
            same_site = nodes[link].form is form and nodes[link].stack == stack
            if same_site and uses[link] == 1 and nodes[term].form.width == form.width:
                terms = inputs.pop(link)
                assert isinstance(terms, list)
                terms.append(term)
                inputs[position] = terms
                folded.add(position)
                break
    return folded


def _groups(analysis: Analysis, inputs: NodeInputs, folded: set[int]) -> list[list[int]]:
    trace, overlaps = analysis.trace, analysis.overlaps
    depths = [0] * len(trace.nodes)
    groups: dict[tuple[Any, ...], list[int]] = {}
    for position, given in inputs.items():
        form, _, at, buffer, _ = node = trace.nodes[position]
        depth = 0
        for earlier in (*given, *[o.earlier for o in overlaps[position]]) if position in overlaps else given:
            if depths[earlier] > depth:
                depth = depths[earlier]
        depths[position] = depth + 1
        if isinstance(form, RegAccess):
            variant: Any = form.writes and not trace.is_dynamic(node) and analysis.live[position]
        elif position in folded:
            variant = len(given)
        else:
            variant = trace.nodes[given[0]].form.width if given else 0  # a shuffle may take any width
        groups.setdefault((depth, form, at, buffer, variant), []).append(position)
    return [groups[key] for key in sorted(groups, key=itemgetter(0))]


def _is_overwritten(analysis: Analysis, load: Load) -> bool:
    if not isinstance(load.rows, Rows):
        return False
    low, high = load.rows.offsets.min(), load.rows.offsets.max() + load.rows.shape[1]
    return any(mode == "write" and shape.low < high and low < shape.high for _, _, mode, shape in analysis.extents)


def _fetch(homes: Sequence[Home], sizes: Sequence[int]) -> Fetch:
    by_step: dict[int, list[int]] = {}
    for step, row in homes:
        by_step.setdefault(step, []).append(row)
    if len(by_step) == 1:
        return _pick(homes[0][0], by_step[homes[0][0]], sizes)
    distinct = {step: sorted(set(rows)) for step, rows in by_step.items()}
    places = {home: place for place, home in enumerate((s, row) for s, rows in distinct.items() for row in rows)}
    order = [places[home] for home in homes]
    parts = [_pick(step, rows, sizes) for step, rows in distinct.items()]
    return Join(parts, None if order == list(range(len(order))) else np.array(order))


def _pick(step: int, rows: list[int], sizes: Sequence[int]) -> Pick:
    stride = rows[1] - rows[0] if len(rows) > 1 else 1
    if stride <= 0 or rows != list(range(rows[0], rows[-1] + 1, stride)):
        return Pick(step, np.array(rows))
    return Pick(step, None if len(rows) == sizes[step] else slice(rows[0], rows[-1] + 1, stride))
