"""LiteRT's generated schema, and the names of its constants."""

from ai_edge_litert import schema_py_generated

generated = schema_py_generated


def name_of(enumeration: str, number: int) -> str:
    members = vars(getattr(generated, enumeration))
    names = (name for name, value in members.items() if name.isupper() and value == number)
    return next(names, f"{enumeration} {number}")
