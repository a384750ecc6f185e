"""Lets the command, which owns its process, take memory in the cheapest way.

Page faults and address translation are otherwise a third of a merge's time, and more in a virtual
machine, whose host backs a page at its first use. The library leaves the allocator alone. These
have no effect but on Linux with glibc.
"""

import cython
from cython.cimports.profdata._native.heap import profdata_fault_in, profdata_use_huge_pages


def use_huge_pages() -> None:
    """Ask for huge pages for the heap, so that there are fewer page faults."""
    profdata_use_huge_pages()


def fault_in(size: cython.uint, is_long: cython.bint) -> None:
    """Have this much of the heap ready for use.

    A long job takes huge pages for this, and goes on in small ones once one is slow to come.
    A short job would gain too little from timing them, and takes huge pages after its first 12 MB.
    """
    with cython.nogil:
        profdata_fault_in(size, is_long)
