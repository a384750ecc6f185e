"""Demangles the usual names of C and C++ quickly. `_core/demangle.py` takes the others."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import Bytes, u64

from profdata._base.hints import Callable


@cython.cfunc
@cython.exceptval(check=False)
def is_one_word(name: Bytes, size: u64) -> cython.bint:
    """Whether it has only letters, digits and underscores."""
    odd: cython.uchar = False
    index: u64
    for index in range(size):
        letter: cython.uchar = (name[index] | 32) - ord("a")
        digit: cython.uchar = name[index] - ord("0")
        odd |= (letter > 25) & (digit > 9) & (name[index] != ord("_"))
    return not odd


@cython.final
@cython.cclass
class UsualNames:
    """Takes names of at most `longest` bytes, and demangles by the function that `load` gives."""

    def __init__(self, longest: u64, load: Callable[[], Callable[[str], str | None]]) -> None:
        self.longest, self.load = longest, load

    def text_of(self, name: bytes) -> str | None:
        """None if the name is unusual, or the function finds a fault in it.

        Rust's older mangling looks like C++, but needs more work, so it is unusual too.
        """
        return self.text_at(name, len(name))

    def text_at(self, name: Bytes, size: u64) -> str:
        if not size or size > self.longest or not is_one_word(name, size):
            return None
        text: str = cython.cast(cython.p_const_char, name)[:size].decode("ascii")
        if name[0] != ord("_"):
            return text
        if size < 2 or name[1] != ord("Z"):
            return None
        if self.demangle is None:
            self.demangle = self.load()
        try:
            text = self.demangle(text)
        except ValueError:
            return None
        return None if text is None or "::h" in text else text
