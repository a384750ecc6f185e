"""How a kernel stops: on bad input, on its own bugs, and when memory runs out."""

import cython
from cython.cimports.libc.stdlib import realloc
from cython.cimports.profdata._native.checks import u64

from profdata._base.diagnostics import KernelFault


def fail(reason: cython.p_const_char, place: u64, value: u64) -> cython.int:
    """Refuse the input. The format that called the kernel puts `reason` into words."""
    with cython.gil:
        raise KernelFault(reason.decode("ascii"), place, value)


def out_of_bounds(index: u64, size: u64) -> cython.int:
    """Stop a kernel that would leave its own memory. No input should get this far."""
    with cython.gil:
        raise IndexError(f"index {index} is out of range for {size} items")


def resized(memory: cython.p_void, count: u64, width: u64) -> cython.p_void:
    """`realloc` for `count` items of `width` bytes. It raises MemoryError in place of failing."""
    moved: cython.p_void = cython.NULL
    if count < cython.cast(cython.size_t, -1) // 2 // width:
        moved = realloc(memory, count * width + 1)
    if moved == cython.NULL:
        with cython.gil:
            raise MemoryError
    return moved
