"""The table of what reads packed files. Each part is imported when a file first needs it."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING
from profdata._io.choice import NameChoice
from profdata._io.packing import HeadCheck

if TYPE_CHECKING:
    from typing import IO

    from profdata._io.archives import Walker
    from profdata._io.compression import Unpacked


def decompressed(stream: IO[bytes], name: str) -> Unpacked:
    """For a compressed file or an archive. The stream is closed if this raises."""
    from profdata._io.compression import Unpacked

    try:
        return Unpacked(stream, name)
    except BaseException:
        stream.close()
        raise


def walker(
    choice: NameChoice | None, typed: int, check: HeadCheck | None, *, can_repeat: bool
) -> Walker:
    """For an archive."""
    from profdata._io.archives import Walker

    return Walker(choice, typed, check, can_repeat=can_repeat)
