"""Lets the command, which owns its process, take memory in the cheapest way.

Page faults and address translation are otherwise a third of a merge's time, and more in a virtual
machine, whose host backs a page at its first use. The library leaves the allocator alone. These
have no effect but on Linux with glibc.
"""

import cython
from cython.cimports.profdata._native.heap import (
    profdata_fault_in,
    profdata_give_back,
    profdata_use_huge_pages,
)


def use_huge_pages() -> None:
    """Ask for huge pages for the heap, so that there are fewer page faults."""
    profdata_use_huge_pages()


def fault_in(size: cython.uint, tries_huge_pages: cython.bint) -> None:
    """Have this much of the heap ready for use. It must end before `give_back` begins.

    With `tries_huge_pages`, the heap goes on in huge pages only if a few of them come quickly.
    If `size` is too small to repay that trial, the first 64 MB are in small pages.
    """
    with cython.nogil:
        profdata_fault_in(size, tries_huge_pages)


def give_back() -> None:
    """Return the free heap to the system, which then has used pages at hand for a file's cache."""
    profdata_give_back()
