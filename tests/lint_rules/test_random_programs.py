"""Random programs of flags, judged by running them in Python: lint must never blame one that is always correct."""

import random
from functools import cache
from itertools import product

import ascinterp

INPUTS = [{"n": n, "m": m} for n, m in product(range(7), range(4))]
# Each means the same in C and in Python.
OUTER = ("n > 0", "n > 1", "m == 1", "m != 1", "n % 2 == 1", "n > m")
INNER = ("i > 0", "i >= 2", "i < n - 1", "i + 2 < n", "i % 2 == 0", "i % 2 == 1", "i == 0", "i == n - 1", "m == 1")
compiled = cache(lambda text: compile(text, "", "eval"))


def guarded(rng, kind, conditions, ids):
    call = (kind, rng.choice(ids), [])
    return ("if", rng.choice(conditions), [call]) if rng.random() < 0.6 else call


def program(rng):
    """Some sets, a loop that sets and waits in either order, and some waits."""
    ids, inner_ids = rng.choice([(["0"], ["0"]), (["m % 2"], ["m % 2"]), (["0", "1"], ["i % 2", "(i + 1) % 2"])])
    body = [guarded(rng, kind, INNER, inner_ids) for kind in rng.sample(["Set", "Wait"], 2)]
    before, after = (
        [guarded(rng, kind, OUTER, ids) for _ in range(rng.randint(0, len(ids)))] for kind in ("Set", "Wait")
    )
    return [*before, ("for", "n", body), *after]


def as_c(statements):
    forms = {"for": "for (int i = 0; i < {}; ++i) {{ {} }}", "if": "if ({}) {{ {} }}"}
    forms |= {kind: kind + "Flag<HardEvent::V_MTE2>({});{}" for kind in ("Set", "Wait")}
    return " ".join(forms[kind].format(text, as_c(inner)) for kind, text, inner in statements)


def calls(statements, names):
    for kind, text, inner in statements:
        value = eval(compiled(text), {}, names)
        if kind == "for":
            for i in range(value):
                yield from calls(inner, names | {"i": i})
        elif kind != "if":
            yield kind, value
        elif value:
            yield from calls(inner, names)


def is_correct(statements, names):
    raised = set()
    for kind, id in calls(statements, names):
        if (id in raised) == (kind == "Set"):
            return False
        raised ^= {id}
    return not raised


def sample(seed, tries):
    """Programs that are correct on every input, and ones that are correct on none."""
    rng, right, wrong = random.Random(seed), {}, {}
    for _ in range(tries):
        statements = program(rng)
        first = is_correct(statements, INPUTS[-3])
        if (first or len(wrong) < len(right)) and all(is_correct(statements, names) == first for names in INPUTS):
            (right if first else wrong)[as_c(statements)] = None
    return list(right), list(wrong)


def blamed(folder, programs):
    kernels = (f"__global__ __vector__ void k{i}(int n, int m) {{ {text} }}\n" for i, text in enumerate(programs))
    (folder / "random.asc").write_text("using namespace AscendC;\n" + "".join(kernels))
    return {programs[finding.line - 2] for finding in ascinterp.lint(folder)}


def test_lint_agrees_with_running_the_program(tmp_path):
    right, wrong = sample(seed=0, tries=15000)
    assert len(right) > 30
    assert blamed(tmp_path, right) == set()
    assert len(blamed(tmp_path, wrong)) >= 0.9 * len(wrong)


def nest(rng):
    """A protocol spread over three loops and a call, steered by a counter; half the time with one call changed."""
    count = rng.choice(["k", "k", "i", "j"])
    id = rng.choice(["0", f"{count} % 2", f"{count} % 3"])
    ring = [str(each) for each in range(int(id[-1]) or 1)]
    wait, set = ("Wait", id, []), ("Set", id, [])
    before, step, after = rng.choice(
        [
            ([("Set", each, []) for each in ring], [wait, set], [("Wait", each, []) for each in ring]),
            ([], [set, wait], []),
            ([], [("if", "k > 0", [("Wait", "0", [])]), ("Set", "0", [])], [("if", "k > 0", [("Wait", "0", [])])]),
            ([], [("if", "i > 0", [("Wait", "0", [])]), ("if", "i < n - 1", [("Set", "0", [])])], []),
        ]
    )
    if rng.random() < 0.5:
        part = rng.choice([each for each in (before, step, after) if each])
        at = rng.randrange(len(part))
        part[at : at + 1] = rng.choice([[], [part[at]] * 2])
    return before, step, after


def is_correct_nest(parts, n, m):
    before, step, after = parts
    points = list(product(range(2), range(m), range(n)))
    steps = [call for k, (_, j, i) in enumerate(points) for call in calls(step, {"k": k, "j": j, "i": i, "n": n})]
    whole = [*calls(before, {}), *steps, *calls(after, {"k": len(points)})]
    return is_correct([(kind, str(id), []) for kind, id in whole], {})


def nest_as_c(parts):
    before, step, after = map(as_c, parts)
    work = "sum += k * i;" * 20  # enough that lint would rather not run the call again
    loops = "for (int t = 0; t < 2; ++t) for (int j = 0; j < m; ++j) for (int i = 0; i < n; ++i)"
    return f"int k = 0, sum = 0; auto f = [&](int i, int j) {{ {work} {step} ++k; }}; {before} {loops} f(i, j); {after}"


def test_lint_agrees_with_running_nested_loops(tmp_path):
    rng, verdicts = random.Random(0), {}
    for parts in (nest(rng) for _ in range(40)):
        verdicts[nest_as_c(parts)] = {is_correct_nest(parts, n, m) for n in range(2, 6) for m in range(1, 4)}
    right, wrong = ([text for text, seen in verdicts.items() if seen == {kind}] for kind in (True, False))
    found = blamed(tmp_path, right + wrong)
    assert len(right) > 5
    assert found.isdisjoint(right)
    assert len(found) >= 0.9 * len(wrong)
