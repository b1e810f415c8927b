"""Operators that run other graphs. Calls are inlined, and loops are unrolled."""

from .graph import Value
from .model import Untranslatable, require
from .step import MAX_UNROLLED_STEPS, Step, Translator


def _while(step: Step) -> list[Value]:
    """A counter and its limit are constants, so the condition of a counted loop is one too."""
    condition, body = step.operator.subgraphs
    values = step.inputs()
    for _ in range(MAX_UNROLLED_STEPS + 1):
        (proceed,) = step.call(condition, values)
        if proceed.data is None:
            raise Untranslatable("the number of its iterations depends on the data")
        if not proceed.data.item():
            return values
        values = step.call(body, values)
    raise Untranslatable(f"it has more than {MAX_UNROLLED_STEPS} iterations")


def _if(step: Step) -> list[Value]:
    """Unless the condition is constant, both branches run and one's results are kept."""
    condition, *arguments = step.inputs()
    if condition.data is not None:
        return step.call(step.operator.subgraphs[not condition.data.item()], arguments)
    taken, other = (step.call(branch, arguments) for branch in step.operator.subgraphs)
    same_shapes = [value.shape for value in taken] == [value.shape for value in other]
    require(same_shapes, "the shapes of its results depend on the data")
    flag = step.reshape(condition, [])
    return [step.select(flag, *pair) for pair in zip(taken, other, strict=True)]


TRANSLATORS: dict[str, Translator] = {
    "IF": _if,
    "STABLEHLO_COMPOSITE": lambda step: step.call(step.operator.subgraphs[0], step.inputs()),
    "WHILE": _while,
}
