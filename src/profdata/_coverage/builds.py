"""Sorts binaries into *builds*: sets that map their shared source in one way.

Compilers and options bound regions differently, so one view of two builds' regions would give
wrong counts. Each build's lines are computed apart, and then added.
"""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._coverage.binaries import Binary
from profdata._coverage.kernels.builds import Likeness
from profdata._coverage.kernels.mappings import Mappings
from profdata._native.column import Column

# A crate's library and its unit tests share no names either, and `cfg(test)` changes a few of
# their functions. Where nothing else tells two compilers apart, more than a few must differ.
_SHARE_OF_CHANGED_FUNCTIONS = 0.25


class _Build:
    def __init__(self, likeness: Likeness, first: Binary) -> None:
        self.marks = likeness.new_marks()
        self._likeness = likeness
        self._compiler = first.versions, first.rustc

    def likeness_to(self, binary: Binary) -> int:
        """How much the binary has in common with this build; -1 if it cannot be part of it."""
        compared: tuple[int, int, int] | None = self._likeness.compare(self.marks, binary.records)
        if compared is None:
            return -1
        records, starts, changed = compared
        is_same_compiler = self._compiler == (binary.versions, binary.rustc)
        tolerated = starts * _SHARE_OF_CHANGED_FUNCTIONS if is_same_compiler else 0
        return -1 if changed > tolerated else 2 * (records + starts) + is_same_compiler


def find_builds(mappings: Mappings, binaries: Sequence[Binary]) -> list[int]:
    """The number of each binary's build. The order of the binaries does not matter.

    Two binaries are of different builds if they map one function of one file differently. Rust's
    names change with every release and option, so its functions are matched by their first line.
    """
    numbers = [0] * len(binaries)
    if len(binaries) < 2:
        return numbers
    paths = mappings.paths
    likeness = Likeness(mappings, Column(paths[n].endswith(b".rs") for n in range(len(paths))))
    builds: list[_Build] = []
    # The largest binaries show most of a build, so the small ones are compared with them.
    ranked = sorted(enumerate(binaries), key=lambda each: (-len(each[1].records), each[1].name))
    for index, binary in ranked:
        scores = [build.likeness_to(binary) for build in builds]
        if max(scores, default=-1) < 0:
            builds.append(_Build(likeness, binary))
            scores.append(0)
        numbers[index] = scores.index(max(scores))
        likeness.mark(builds[numbers[index]].marks, binary.records)
    return numbers
