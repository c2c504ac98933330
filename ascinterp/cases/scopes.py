"""The names that an expression or a Python function can use."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any


class Lazy(Mapping[str, Any]):
    """Values that are worked out when they are asked for."""

    def __init__(self, names: Callable[[], list[str]], get: Callable[[str], Any]) -> None:
        self._names, self._get = names, get

    def __getitem__(self, name: str) -> Any:
        return self._get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())


class ByName(Lazy):
    """Lists only some of a scope's names, but gives any of them."""

    def __init__(self, scope: Mapping[str, Any], listed: list[str]) -> None:
        super().__init__(lambda: listed, scope.__getitem__)
        self._scope = scope

    def __contains__(self, name: object) -> bool:
        return name in self._scope
