"""Lets the command, which owns its process, take memory in huge pages.

Page faults and address translation are otherwise a third of a merge's time. The library leaves
its host's allocator alone.
"""

from cython.cimports.profdata._kernels.heap import profdata_use_huge_pages


def use_huge_pages() -> None:
    """Has no effect but on Linux with glibc."""
    profdata_use_huge_pages()
