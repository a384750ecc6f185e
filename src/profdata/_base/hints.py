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
    from _collections import _tuplegetter  # What `namedtuple` itself makes its fields of.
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

    Any = object

    class Generic:
        """Type arguments matter only to the type checker."""

        __slots__ = ()

        def __class_getitem__(cls, arguments):
            return cls

    Protocol = Generic

    def TypeVar(name, *constraints, **variance):
        return name

    _REQUIRED = object()

    class _Fields(tuple):
        """What we use of a named tuple. It refuses the same arguments as the real one."""

        __slots__ = ()

        def __new__(cls, *values, **named):
            given = len(values)
            if given == cls._count and not named:
                return tuple.__new__(cls, values)
            if named or not cls._required <= given <= cls._count:
                values = cls._completed(values, named)
            else:
                values += cls._defaults[given:]
            return tuple.__new__(cls, values)

        @classmethod
        def _completed(cls, values, named):
            given = len(values)
            rest = (*map(named.pop, cls._fields[given:], cls._defaults[given:]),)
            if named:
                raise TypeError(f"{cls.__name__}() got unknown or repeated arguments: {[*named]}")
            is_missing = given < cls._required and any(value is _REQUIRED for value in rest)
            if is_missing or given > len(cls._fields):
                raise TypeError(f"{cls.__name__}() takes the arguments {cls._fields}")
            return values + rest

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
            made = type(name, (_Fields,), body | {"__slots__": ()})
            made._fields = made.__match_args__ = tuple(made.__annotations__)
            made._defaults = tuple([body.get(field, _REQUIRED) for field in made._fields])
            made._count = len(made._fields)
            made._required = len(made._fields - body.keys())
            for index, field in enumerate(made._fields):
                setattr(made, field, _tuplegetter(index, None))
            return made

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
