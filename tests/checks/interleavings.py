"""The oracle for flag programs: try every interleaving of the pipes. It knows nothing of clocks."""

from typing import NamedTuple

PIPES = ("S", "V", "MTE2", "MTE3")


class Step(NamedTuple):
    kind: str  # "work", "set", "wait", "barrier" or "all"
    pipe: str
    flag: tuple = ()
    reads: frozenset = frozenset()
    writes: frozenset = frozenset()


def conflict(one, other):
    return bool(one.writes & (other.reads | other.writes) or other.writes & one.reads)


def holds_scalar_code(step):
    return step.kind == "all" or (step.kind == "wait" and step.pipe == "S")


def explore(program, in_order):
    """Whether some interleaving hangs, and whether some has two conflicting operations in flight at once.

    A state is the steps that have started and those that have finished. Work starts and finishes apart; a set
    starts in its turn, without holding its pipe, and finishes when the pipe's earlier steps have.
    """
    indices = range(len(program))
    same_pipe = [
        {j for j in range(i) if program[j].pipe == step.pipe and not holds_scalar_code(program[j])}
        for i, step in enumerate(program)
    ]
    gates = [{j for j in range(i) if holds_scalar_code(program[j])} for i in indices]

    def can_start(i, started, done):
        step = program[i]
        if not gates[i] <= done:
            return False
        if step.kind == "all":
            return len(done) >= i and all(j in done for j in range(i))
        if not holds_scalar_code(step) and not same_pipe[i] <= started:
            return False
        if step.kind == "wait":
            kinds = [program[j].kind for j in done if program[j].flag == step.flag]
            return kinds.count("set") > kinds.count("wait")
        if step.kind == "barrier" or (step.kind == "work" and step.pipe in in_order):
            return same_pipe[i] <= done
        return True

    def moves(started, done):
        for i in indices:
            step = program[i]
            if i not in started:
                if can_start(i, started, done):
                    yield started | {i}, done if step.kind in ("work", "set") else done | {i}
            elif i not in done and (step.kind == "work" or same_pipe[i] <= done):
                yield started, done | {i}

    hangs = races = False
    stack = [(frozenset(), frozenset())]
    seen = set(stack)
    while stack:
        started, done = stack.pop()
        flying = [program[i] for i in started - done]
        races = races or any(conflict(one, other) for i, one in enumerate(flying) for other in flying[:i])
        following = list(moves(started, done))
        hangs = hangs or (not following and len(done) < len(program))
        stack += [state for state in following if state not in seen]
        seen.update(following)
    return hangs, races
