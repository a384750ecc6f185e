"""The options that concern only sample profiles."""

from profdata._base.hints import NamedTuple


class SampleReading(NamedTuple):
    """The options for reading."""

    most_symbols: int | None = None
    """Each file's symbol list is cut to this many names."""


class SampleWriting(NamedTuple):
    """The options for writing."""

    use_md5: bool = False
    """Write hashes in place of names."""
    compress: bool = False
    symbols: tuple[bytes, ...] = ()
    """Names to add to the symbol list."""
    drop_symbols: bool = False
    """Drop the profile's own symbol list first."""
    partial: bool | None = None
    """None keeps what the profile says."""
    split_layout: bool = False
    flow_sensitive: bool = False
    vtable_flag: bool = False
    size_limit: int = 0
    """The profile loses its coldest functions until it fits in this many bytes; 0 is no limit."""
