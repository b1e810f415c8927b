"""The results of a run that has left large state on the GPU."""

from collections.abc import Callable, Iterator, Mapping

from .ports import Array, Port


class Results(Mapping[str, Array]):
    """A port among the values stands for state, which is copied when it is first looked up."""

    def __init__(
        self, values: dict[str, Array | Port], read: Callable[["Results", Port], Array]
    ) -> None:
        self._values, self._read = values, read

    def __getitem__(self, name: str) -> Array:
        value = self._values[name]
        if isinstance(value, Port):
            value = self._values[name] = self._read(self, value)
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Results({self._values!r})"
