"""Has a plan leave each state's new value where the next run reads it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..graph.steps import Step
from ..operators.attention import SCATTER_IN_PLACE
from ..values import Array, Variable
from .glsl import shader, storage_block
from .plan import Buffer, Kernel, Plan
from .tensors import WORD_SIZE, WORKGROUP_SIZE, groups_for

COPY = """
void main() {{
  for (uint at = gl_GlobalInvocationID.x; at < {words}u; at += {threads}u) state[at] = next[at];
}}
"""


def copy_kernel(name: str, source: Buffer, target: Buffer) -> Kernel:
    words = -(-target.size // WORD_SIZE)
    groups = groups_for(words)
    blocks = [storage_block(0, "uint", "state", True), storage_block(1, "uint", "next", False)]
    body = COPY.format(words=words, threads=groups * WORKGROUP_SIZE)
    source_text = shader((WORKGROUP_SIZE, 1, 1), blocks, body)
    return Kernel(name, source_text, (groups, 1, 1), [target, source])


def updates_in_place(
    steps: Sequence[Step],
    inputs: Mapping[str, Variable],
    outputs: Mapping[str, Variable | Array],
    kept: Sequence[Variable],
) -> dict[str, Step]:
    """Finds the states that only a scatter reads, and that take its result."""
    readers = Counter([*kept, *(x for step in steps for x in step.variable_inputs())])
    scatters = {
        id(step.inputs[0]): step
        for step in steps
        if step.op_type == "TensorScatter" and len(step.inputs) == 3
    }
    return {
        name: step
        for name, state in inputs.items()
        if (step := scatters.get(id(state)))
        and step.outputs[0] is outputs.get(name)
        and readers[state] == 1
        and state.dtype == np.float32
    }


def in_place(step: Step) -> Step:
    return replace(step, operator=SCATTER_IN_PLACE)


def carry_state(plan: Plan) -> None:
    """A port that is both an input and an output is state.

    It is written in place, unless the old value is still needed by then.
    """
    for name, state in plan.inputs.items():
        if (result := plan.outputs.get(name, state)) is state:
            continue
        first = next(at for at, kernel in enumerate(plan.kernels) if result in kernel.buffers)
        if any(state in kernel.buffers for kernel in plan.kernels[first:]):
            plan.kernels.append(copy_kernel(name, result, state))
        else:
            for kernel in plan.kernels[first:]:
                kernel.buffers = [state if x is result else x for x in kernel.buffers]
        plan.outputs[name] = state
