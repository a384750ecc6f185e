"""A cache whose entries differ in size."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Recent(Generic[_Value]):
    """Keeps the latest entries whose costs fit in the budget, and the very latest in any case."""

    def __init__(self, budget: int) -> None:
        self._room = budget
        self._entries: dict[Hashable, tuple[_Value, int]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def take(self, key: Hashable) -> _Value | None:
        if key not in self._entries:
            return None
        value, cost = self._entries.pop(key)
        self._room += cost
        return value

    def keep(self, key: Hashable, value: _Value, cost: int) -> None:
        self.take(key)
        self._room -= cost
        while self._room < 0 and self._entries:
            self.take(next(iter(self._entries)))
        self._entries[key] = value, cost
