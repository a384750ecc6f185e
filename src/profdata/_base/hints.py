"""What a plain merge needs of `typing` and `collections.abc` at run time.

Importing them, and compiling a constructor for each named tuple, would make a small merge take
half as long again. So all modules import these names from here, and those that a plain merge loads
import any other hint only for the type checker.
"""

__all__ = [
    "TYPE_CHECKING",
    "Any",
    "Callable",
    "Collection",
    "Container",
    "Generic",
    "Hashable",
    "Iterable",
    "Iterator",
    "Mapping",
    "NamedTuple",
    "Protocol",
    "Sequence",
    "TypeVar",
]

TYPE_CHECKING = False
"""As `typing.TYPE_CHECKING`: true only for the type checker."""

if TYPE_CHECKING:
    from collections.abc import (
        Callable,
        Collection,
        Container,
        Hashable,
        Iterable,
        Iterator,
        Mapping,
        Sequence,
    )
    from typing import Any, Generic, NamedTuple, Protocol, TypeVar
else:
    from _collections_abc import (
        Callable,
        Collection,
        Container,
        Hashable,
        Iterable,
        Iterator,
        Mapping,
        Sequence,
    )

    from profdata._base.kernels.named_tuples import new_class, new_instance

    Any = object

    class Generic:
        """Type arguments matter only to the type checker."""

        __slots__ = ()

        def __class_getitem__(cls, arguments):
            return cls

    Protocol = Generic

    def TypeVar(name, *constraints, **variance):
        return name

    class _Fields(tuple):
        """What we use of a named tuple."""

        __slots__ = ()
        __new__ = staticmethod(new_instance)

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = (f"{field}={value!r}" for field, value in self._asdict().items())
            return f"{type(self).__name__}({', '.join(fields)})"

        def _replace(self, **changes):
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"Got unexpected field names: {[*changes]}")
            return changed

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

    class _Maker(type):
        def __new__(cls, name, bases, body):
            return new_class(name, _Fields, body)

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
