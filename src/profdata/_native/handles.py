"""Lets a loop without the GIL go through a list of the kernels' objects."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.column import Column

from profdata._base.hints import Iterable


@cython.final
@cython.cclass
class Handles:
    """The addresses of some objects of one class, which this keeps alive."""

    def __init__(self, objects: Iterable[object], kind: type) -> None:
        self.objects = tuple(objects)
        self.addresses = Column()
        for each in self.objects:
            if not isinstance(each, kind):
                raise TypeError(f"{each!r} is no {kind.__name__}")
            self.addresses.push(cython.cast(cython.size_t, cython.cast(cython.p_void, each)))
