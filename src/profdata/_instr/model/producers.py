"""Which release made a profile, as far as its version and its hashes tell."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._core.releases import WRITABLE_RELEASES, Release, Releases
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.survey import front_end_hashes
from profdata._instr.model.kinds import IR


class Hashes(NamedTuple):
    """The sorts of front-end hash in one input, Rust's aside. A long function's is an MD5."""

    any: bool = False
    logical: bool = False
    """A short function has `&&` or `||`."""
    wide: bool = False
    """An MD5 uses its top four bits."""
    narrow: int = 0
    """How many MD5s do not, counted up to `CONCLUSIVE`."""

    @property
    def long(self) -> bool:
        return self.wide or self.narrow > 0

    def united(self, other: Hashes) -> Hashes:
        return Hashes(
            self.any or other.any,
            self.logical or other.logical,
            self.wide or other.wide,
            min(self.narrow + other.narrow, CONCLUSIVE),
        )


# Of 16 ** 6 programs whose hashes are not cut to 60 bits, one has six that look as if they were.
CONCLUSIVE = 6
UNKNOWN_RELEASE = 14
"""Assumed where nothing names a release. All from 12 on read its version."""
# From the first release of an indexed version, to the last whose raw files we index at it.
_LAST_OF_SHARED_RAW_VERSION: dict[Release, Release] = {3.9: 9, 6: 12, 12: 17, 19: 22}


def survey_hashes(records: Records) -> Hashes:
    wide, narrow, packed, logical, rust = front_end_hashes(records, CONCLUSIVE)
    if rust and not packed and (wide or narrow < CONCLUSIVE):
        # Any C has short functions. These are Rust's `no_mangle` ones, whose hashes are random.
        return Hashes()
    return Hashes(wide + narrow + packed > 0, logical > 0, wide > 0, narrow)


class Producer(NamedTuple):
    """What one input says of its compiler. Inputs that say the same count as one."""

    releases: Releases
    """Those that can have made it."""
    assumed: Release
    """The one to write for when nothing else is known."""
    hashes: Hashes | None
    """None for IR instrumentation."""
    encoding: str

    @property
    def compilers(self) -> Releases:
        """The releases whose compiler can be behind it.

        An indexed file may be ours, and we give it the oldest version that its raw inputs allow.
        So clang 22's raw version 10 becomes indexed version 12, which LLVM 19 to 21 write.
        """
        first, last = self.releases
        if self.encoding == "indexed":
            last = _LAST_OF_SHARED_RAW_VERSION.get(first, last)
        return Releases(first, last)


def unknown_producer(records: Records, flags: int) -> Producer:
    """For text, and for profiles built in memory."""
    hashes = None if flags & IR.mask else survey_hashes(records)
    return Producer(Releases(WRITABLE_RELEASES[0]), UNKNOWN_RELEASE, hashes, "text")
