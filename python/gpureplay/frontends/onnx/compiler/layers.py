"""Decides which values are stored in memory. The steps between them are compiled together.

tinygrad could schedule the whole graph, but would not say which nodes each kernel came from, and
it recomputes a convolution wherever a concatenation reads it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..graph.steps import Step
from ..operators.registry import Kind
from ..values import Variable

LONGEST_CHAIN = 32  # steps


def required_by_readers(steps: Sequence[Step]) -> set[Variable]:
    """A heavy step reads only from memory, and a kernel holds at most one such step."""
    stored: set[Variable] = set()
    viewed: dict[Variable, Variable] = {}
    # Values that a heavy step's kernel would compute, in the order of those steps.
    pending: dict[Variable, Step] = {}
    for step in steps:
        sources = [viewed.get(x, x) for x in step.variable_inputs()]
        waiting = [x for x in sources if x in pending and x not in stored]
        if step.kind is Kind.VIEW:
            viewed.update(dict.fromkeys(step.variable_outputs(), sources[0]))
        elif step.kind is Kind.HEAVY:
            stored.update(sources)
            pending.update(dict.fromkeys(step.variable_outputs(), step))
        elif step.kind is Kind.REDUCTION:
            stored.update(waiting)
        elif waiting:
            latest = max((pending[x] for x in waiting), key=lambda heavy: heavy.order)
            stored.update(x for x in waiting if pending[x] is not latest)
            pending.update(dict.fromkeys(step.variable_outputs(), latest))
    return stored


def ends_of_long_chains(steps: Sequence[Step], stored: set[Variable]) -> set[Variable]:
    """An unrolled loop could otherwise become one kernel of any length."""
    ends: set[Variable] = set()
    depths: dict[Variable, int] = {}
    for step in steps:
        depth = max(
            (depths.get(x, 0) for x in step.variable_inputs() if x not in stored), default=0
        )
        if depth >= LONGEST_CHAIN and step.kind is not Kind.VIEW:
            ends.update(step.variable_outputs())
        else:
            depths.update(dict.fromkeys(step.variable_outputs(), depth + 1))
    return ends


def stored_values(steps: Sequence[Step], outputs: Iterable[Variable]) -> set[Variable]:
    """Also stores each value that would otherwise be computed for two different results."""
    stored = required_by_readers(steps)
    stored |= ends_of_long_chains(steps, stored)
    results: defaultdict[Variable, set[object]] = defaultdict(set)
    for port, output in enumerate(outputs):
        results[output].add(port)
    for step in reversed(steps):
        used = [x for x in step.variable_outputs() if results[x]]
        if step.kind is not Kind.VIEW:
            stored.update(x for x in used if len(results[x]) > 1 or len(used) > 1)
        served = set().union(*({x} if x in stored else results[x] for x in used))
        for source in step.variable_inputs():
            results[source] |= served
    return {x for x in stored if results[x]}
