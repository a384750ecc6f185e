"""Demangles the usual names of C and C++ in one loop. `_core/demangle.py` takes the others."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import u64

from profdata._base.hints import Callable


@cython.cfunc
@cython.exceptval(check=False)
def is_one_word(name: cython.p_const_char, size: u64) -> cython.bint:
    """Whether it has only letters, digits and underscores."""
    odd: cython.uchar = False
    index: u64
    for index in range(size):
        letter: cython.uchar = (name[index] | 32) - ord("a")
        digit: cython.uchar = name[index] - ord("0")
        odd |= (letter > 25) & (digit > 9) & (name[index] != ord("_"))
    return not odd


def demangle_usual(
    names: list[bytes],
    longest: u64,
    load: Callable[[], Callable[[str], str | None]],
    otherwise: Callable[[bytes], str],
) -> list[str]:
    """Each name by the function that `load` gives, if it is usual and that finds no fault in it.

    Rust's older mangling looks like C++, but needs more work, so it goes to `otherwise` too.
    """
    demangle = None
    texts = []
    name: bytes
    for name in names:
        text: str = None
        start: cython.p_const_char = name
        if len(name) <= longest and is_one_word(start, len(name)):
            if start[0] != ord("_"):
                text = name.decode("ascii")
            elif start[1] == ord("Z"):
                demangle = demangle or load()
                try:
                    text = demangle(name.decode("ascii"))
                except ValueError:
                    text = None
        texts.append(otherwise(name) if text is None or "::h" in text else text)
    return texts
