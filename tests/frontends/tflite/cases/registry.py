"""The list of cases."""

from dataclasses import dataclass
from functools import partial

import builder

FLOAT = ("float",)
INT8 = (*FLOAT, "int8")
BYTES = (*INT8, "uint8")
INTEGERS = (*BYTES, "int16")

CASES = {}


@dataclass
class Case:
    build: partial
    # How many steps a quantised result may be from LiteRT's.
    steps: int


def add(name, forms, describe, steps=1):
    """`steps` is a number, or a dictionary of the forms that need more than one."""
    for form in forms:
        full_name = f"{name}-{form}".lower().replace("_", "-")
        assert full_name not in CASES, full_name
        allowed = steps.get(form, 1) if isinstance(steps, dict) else steps
        CASES[full_name] = Case(partial(builder.build, name, describe, form), allowed)


def case(forms=FLOAT, steps=1):
    def register(describe):
        add(describe.__name__, forms, describe, steps)
        return describe

    return register


def family(forms, variants, steps=1):
    """Registers the function once for each variant, which is a name and keyword arguments."""

    def register(describe):
        for name, arguments in variants.items():
            add(f"{describe.__name__}-{name}", forms, partial(describe, **arguments), steps)
        return describe

    return register
