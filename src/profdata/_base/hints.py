"""The two names of `typing` that a plain merge needs at run time.

Importing `typing`, and its compiling of every field's annotation, took a fifth of a small merge.
Modules on that path import these from here, and all other hints only for the type checker.
"""

__all__ = ["TYPE_CHECKING", "NamedTuple"]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import NamedTuple
else:
    from collections import namedtuple

    class _Maker(type):
        """Makes a class statement yield a `collections.namedtuple` with the body's methods."""

        def __new__(cls, name, bases, body):
            fields = type(name, (), body).__annotations__
            defaults = [body[field] for field in fields if field in body]
            made = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            made.__annotations__ = fields
            for key in body.keys() - fields.keys():
                setattr(made, key, body[key])
            return made

    NamedTuple = type.__new__(_Maker, "NamedTuple", (), {})
