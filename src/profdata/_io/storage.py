"""The names under which the callers still import from this package."""

from profdata._io.contents import read_file, read_text, unpacked
from profdata._io.names import STANDARD_STREAM, file_error, is_url, without_file_scheme
from profdata._io.output import write_file
from profdata._io.streams import open_stream, read_as_stored

__all__ = [
    "DESCRIPTOR_PATHS",
    "STANDARD_STREAM",
    "file_error",
    "is_url",
    "open_stream",
    "read_as_stored",
    "read_file",
    "read_text",
    "unpacked",
    "without_file_scheme",
    "write_file",
]

DESCRIPTOR_PATHS = ("/dev/fd/", "/dev/std", "/proc/")
