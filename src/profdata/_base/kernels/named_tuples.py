"""Makes the classes and the instances of `hints.NamedTuple`."""

from _collections import _tuplegetter  # What `namedtuple` itself makes its fields of.

import cython
from cython.cimports.profdata._base.kernels.named_tuples import (
    profdata_new_tuple,
    profdata_subclass,
)


def new_class(name: str, base: type, body: dict[str, object]) -> type:
    """The subclass with this body. Each annotated name is a field, and its value the default."""
    full_name: bytes = f"{body['__module__']}.{name}".encode()
    made = profdata_subclass(full_name, base)
    for member, value in body.items():
        setattr(made, member, value)
    made._fields = made.__match_args__ = fields = tuple(made.__annotations__)
    made._defaults = {field: body[field] for field in fields if field in body}
    for index, field in enumerate(fields):
        setattr(made, field, _tuplegetter(index, None))
    return made


def new_instance(made: object, /, *values: object, **named: object) -> object:
    """This is `__new__`. It refuses the same arguments as that of a real named tuple."""
    fields: tuple = made._fields
    if len(values) > len(fields):
        raise TypeError(f"{made.__name__}() takes the arguments {fields}")
    if len(values) < len(fields):
        defaults: dict = made._defaults
        completed: list = list(values)
        index: cython.Py_ssize_t
        for index in range(len(values), len(fields)):
            field = fields[index]
            if field not in named and field not in defaults:
                raise TypeError(f"{made.__name__}() lacks the argument '{field}'")
            completed.append(named.pop(field) if field in named else defaults[field])
        values = tuple(completed)
    if named:
        raise TypeError(f"{made.__name__}() got unknown or repeated arguments: {[*named]}")
    return profdata_new_tuple(made, (values,))
