"""What llvm-profdata calls each kind of value."""

from profdata._base.hints import NamedTuple


class KindWords(NamedTuple):
    """The headings for one kind of value in `show` and `overlap`."""

    site_count: bytes
    results: bytes
    statistics: bytes
    overlap_title: bytes
    only_with_sites: bool = False
    """A function without such sites gets no lines for the kind."""


KIND_WORDS = (
    KindWords(
        b"Indirect Call Site Count",
        b"Indirect Target Results",
        b"indirect call sites",
        b"IndirectCall",
    ),
    KindWords(
        b"Number of Memory Intrinsics Calls",
        b"Memory Intrinsic Size Results",
        b"memory intrinsic calls sizes",
        b"MemOP",
        only_with_sites=True,
    ),
    KindWords(b"Number of instrumented vtables", b"VTable Results", b"vtable", b"VTable"),
)
"""The headings for each kind of value, by the kind's number."""
