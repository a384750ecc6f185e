"""What the public classes of profile share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

from profdata._api.arguments import label_values
from profdata._base.text import counted
from profdata._core.family import Model
from profdata._labels.model import replaced

if TYPE_CHECKING:
    from profdata._instr.model.profile import InstrModel
    from profdata._memprof.model.profile import MemoryModel
    from profdata._sample.model.profile import SampleModel

_F = TypeVar("_F")
_M = TypeVar("_M", "InstrModel", "SampleModel", "MemoryModel")


class Functions(Sequence[_F]):
    """A profile's functions. Each is made when it is asked for."""

    def __init__(self, indexes: range, function_at: Callable[[int], _F]) -> None:
        self._indexes = indexes
        self._function_at = function_at

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[_F]:
        return map(self._function_at, self._indexes)

    @overload
    def __getitem__(self, index: int) -> _F: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_F]: ...
    def __getitem__(self, index: int | slice) -> _F | Sequence[_F]:
        if isinstance(index, str):
            raise TypeError("functions are indexed by position; the profile's find() takes a name")
        if isinstance(index, slice):
            return Functions(self._indexes[index], self._function_at)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no function {index} among {len(self)}")
        return self._function_at(self._indexes[index])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Functions | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"<sequence of {counted(len(self), 'function')}>"


class Profile(ABC, Generic[_M, _F]):
    """A view of one model, with the members that every family has."""

    _model: _M

    @classmethod
    def _of(cls, model: _M) -> Self:
        profile = cls.__new__(cls)
        profile._model = model
        return profile

    def _with(self, model: _M) -> Self:
        """This profile, changed."""
        return self._of(model)

    def _models(self) -> list[Model]:
        """All that it holds, as the pipeline takes it."""
        return [self._model]

    @property
    @abstractmethod
    def functions(self) -> Sequence[_F]: ...

    @property
    @abstractmethod
    def flags(self) -> frozenset[str]: ...

    @abstractmethod
    def find(self, name: str) -> Sequence[_F]: ...

    @abstractmethod
    def _selected(self, indexes: list[int]) -> _M: ...

    @property
    def labels(self) -> Mapping[str, tuple[str, ...]]:
        """For each key, its distinct values in sorted order."""
        return dict(self._model.labels)

    @property
    def encoding(self) -> str | None:
        """Of the file that was read; None for a profile that was merged or built."""
        return self._model.origin.encoding if self._model.origin else None

    @property
    def version(self) -> int | None:
        """Of the format of the file that was read; None also for text."""
        return self._model.origin.version if self._model.origin else None

    def with_labels(self, labels: Mapping[str, str | Iterable[str] | None]) -> Self:
        """A profile in which each given key has the given values. None removes a key."""
        changed = replaced(self._model.labels, label_values(labels, "labels"))
        return self._with(self._model._replace(labels=changed))

    def filter(self, keep: Callable[[_F], object]) -> Self:
        """A profile with only the functions for which `keep` is true."""
        kept = [index for index, function in enumerate(self.functions) if keep(function)]
        return self._with(self._selected(kept))

    def __len__(self) -> int:
        return len(self.functions)

    def __bool__(self) -> bool:
        """Even without functions, so that `if profile:` only tells a profile from None."""
        return True

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self.find(name))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._model,)

    def __repr__(self) -> str:
        parts = [counted(len(self.functions), "function"), *sorted(self.flags)]
        if self.labels:
            parts.append(f"labels {self.labels}")
        return f"<{type(self).__name__}: {', '.join(parts)}>"
