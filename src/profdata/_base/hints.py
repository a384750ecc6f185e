"""What a plain merge needs of `typing` at run time.

Importing `typing`, and compiling a constructor for each named tuple, would slow every small merge.
Modules on that path import these from here, and all other hints only for the type checker.
"""

__all__ = ["TYPE_CHECKING", "NamedTuple", "public"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import NamedTuple
    from typing import final as public  # Any decorator that leaves the type as it is.
else:
    from collections import namedtuple
    from operator import itemgetter

    class _Fields(tuple):
        """What we use of a named tuple. The type checker sees to the arguments."""

        __slots__ = ()

        def __new__(cls, *values, **named):
            if len(values) < len(cls._fields):
                named = cls._field_defaults | named
                values += tuple(map(named.__getitem__, cls._fields[len(values) :]))
            return tuple.__new__(cls, values)

        def __getnewargs__(self):
            return tuple(self)

        def _replace(self, **changes):
            return tuple.__new__(type(self), map(changes.get, self._fields, self))

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

    class _Maker(type):
        def __new__(cls, name, bases, body):
            made = type(name, (_Fields,), body | {"__slots__": ()})
            made._fields = tuple(made.__annotations__)
            made._field_defaults = {field: body[field] for field in made._fields if field in body}
            for index, field in enumerate(made._fields):
                setattr(made, field, property(itemgetter(index)))
            return made

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})

    def public(private):
        """A full named tuple, for one that users see. It has no methods or defaults."""
        made = namedtuple(private.__name__, private._fields, module=private.__module__)
        made.__doc__, made.__annotations__ = private.__doc__, private.__annotations__
        return made
