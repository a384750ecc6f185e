"""Which release made a profile, as far as its version and its hashes tell."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._core.releases import WRITABLE_RELEASES, Release, Releases
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.statistics import front_end_hashes
from profdata._instr.model.kinds import IR


class Hashes(NamedTuple):
    """What kinds of front-end hash an input has, which narrows down the clang that made it.

    Clang gives each control-flow construct a six-bit code (`PGOHash` in CodeGenPGO.cpp). A *short*
    function has at most ten, and its hash is those codes side by side. A *long* function's hash is
    an MD5 of them, of which clang 22 and later clear the top four bits. Rust's hashes are left out.
    """

    any: bool = False
    logical: bool = False
    """Some short function has `&&` or `||`."""
    wide: bool = False
    """Some long function's hash has one of the top four bits set."""
    narrow: int = 0
    """How many long functions' hashes have none of them set, counted up to `CONCLUSIVE`."""

    @property
    def long(self) -> bool:
        """Whether there is any long function."""
        return self.wide or self.narrow > 0

    def united(self, other: Hashes) -> Hashes:
        """What two modules of one input say together."""
        return Hashes(
            self.any or other.any,
            self.logical or other.logical,
            self.wide or other.wide,
            min(self.narrow + other.narrow, CONCLUSIVE),
        )


CONCLUSIVE = 6
"""So many narrow hashes, and no wide one, prove clang 22 or later.

An earlier clang's hash is narrow by chance one time in 16, so six are one time in 17 million.
"""
UNKNOWN_RELEASE = 14
"""The release assumed when no input names one. Every release from 12 on reads its version."""
# One raw version can span several indexed versions, and we write the oldest of them. The key is the
# first release of such an indexed version. The value is the last release whose raw files get it.
_LAST_OF_SHARED_RAW_VERSION: dict[Release, Release] = {3.9: 9, 6: 12, 12: 17, 19: 22}


def classify_hashes(records: Records) -> Hashes:
    """The kinds of hash in a table of front-end records."""
    wide, narrow, packed, logical, rust = front_end_hashes(records, CONCLUSIVE)
    if rust and not packed and (wide or narrow < CONCLUSIVE):
        # C code always has some short function, and this has none. So the names that are not
        # mangled as Rust's are its `no_mangle` functions, whose hashes say nothing of clang.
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
    """The producer of text, or of a profile built in memory, which name no release."""
    hashes = None if flags & IR.mask else classify_hashes(records)
    return Producer(Releases(WRITABLE_RELEASES[0]), UNKNOWN_RELEASE, hashes, "text")
