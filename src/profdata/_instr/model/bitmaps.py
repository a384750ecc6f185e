"""The two ways in which compilers assign the bits of an MC/DC bitmap to test vectors.

Nothing in a bitmap tells them apart. llvm-cov goes by the indexed version of the profile: see
`IsVersion11` in llvm/lib/ProfileData/Coverage/CoverageMapping.cpp.
"""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._core.releases import Releases


class BitmapLayout(NamedTuple):
    """What the bits mean. A profile's bitmaps are of use only if all have one layout."""

    compilers: Releases
    """Those that write it. The indexed versions of these releases are the ones that hold it."""
    title: str
    mark: bytes | None
    """The comment line that says so in a text profile. This is a stored format."""


MARK_START = b"# profdata: MC/DC layout "
"""How the comment begins that states the layout of a text profile."""
CLANG_18 = BitmapLayout(Releases(18, 18), "clang 18", MARK_START + b"18")
"""The layout of the first release with MC/DC. llvm-cov expects it in indexed version 11."""
CLANG_19 = BitmapLayout(Releases(19), "clang 19 and later", MARK_START + b"19")
"""The layout that llvm-cov expects in indexed version 12 and later."""
KNOWN_LAYOUTS = (CLANG_18, CLANG_19)
"""The layouts that a mark can state."""
UNMARKED = BitmapLayout(Releases(18), "an unknown clang", None)
"""Stands for the layout of text without a mark, or of a profile built in memory.

The writer then has to assume one of the known layouts.
"""


def layout_written_by(releases: Releases) -> BitmapLayout:
    """The layout in a file that one of these releases wrote."""
    for layout in KNOWN_LAYOUTS:
        if layout.compilers.include(releases.first) and layout.compilers.include(releases.last):
            return layout
    return UNMARKED
