"""A cache whose entries differ in size."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING, Hashable

if TYPE_CHECKING:
    from typing import TypeVar

    _Value = TypeVar("_Value")


class Recent(dict[Hashable, "tuple[_Value, int]"]):
    """Keeps the latest entries whose costs fit in the budget, and the very latest in any case."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self._room = budget

    def take(self, key: Hashable) -> _Value | None:
        """Remove an entry and return its value, or None if there is none."""
        if key not in self:
            return None
        value, cost = self.pop(key)
        self._room += cost
        return value

    def keep(self, key: Hashable, value: _Value, cost: int) -> None:
        """Store an entry as the latest, and drop the oldest ones until it fits."""
        self.take(key)
        self._room -= cost
        while self._room < 0 and self:
            self.take(next(iter(self)))
        self[key] = value, cost
