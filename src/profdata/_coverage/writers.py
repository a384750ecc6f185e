"""Tells which binary wrote a profile.

A simple function has one name and hash in every build, and `main` often has them in unrelated
programs. So its counters belong to whichever binary ran, which only the rest of the profile shows.
"""

from __future__ import annotations

from profdata._base.functions import cached_property
from profdata._base.hints import Iterator, NamedTuple, Sequence
from profdata._coverage.binaries import Binary
from profdata._coverage.kernels.builds import Signatures
from profdata._coverage.kernels.mappings import Mappings
from profdata._instr.kernels.records import Records
from profdata._instr.model.profile import InstrModel

# The runtime records build IDs from LLVM 13 on, whose clang brought this mapping version.
_RECORDS_BUILD_IDS = 6


class Writers(NamedTuple):
    """The binaries that may have written one table of a profile."""

    binaries: tuple[int, ...]
    """Indexes, the likeliest first. Empty if no binary has any of the table's functions."""
    is_run: bool
    """The table is one module of one execution, and not a merge of several."""
    is_foreign: bool = False
    """The table only resembles the binaries, and may be that of a program that was not given."""


class WriterFinder:
    """Goes by build ID, and otherwise by the names and hashes that a table and a binary share."""

    def __init__(self, mappings: Mappings, binaries: Sequence[Binary]) -> None:
        self._mappings = mappings
        self._binaries = binaries
        # Ties go by name, so that the order of the arguments has no say.
        self._indexes = sorted(range(len(binaries)), key=lambda index: binaries[index].name)
        self._by_id: dict[bytes | None, tuple[int, ...]] = {}
        for index in self._indexes:
            if build_id := binaries[index].build_id:
                self._by_id[build_id] = (*self._by_id.get(build_id, ()), index)

    def writers_of(self, model: InstrModel) -> Iterator[tuple[Records, Writers]]:
        """Each table of the profile, with its writers."""
        origin, ids = model.origin, model.binary_ids
        for place, table in enumerate(model.tables):
            own_id = ids[place] if len(ids) == len(model.tables) else None
            if not (origin and origin.encoding == "raw"):
                yield table, self._of_merge(table, set(ids))
            elif own_id in self._by_id:
                yield table, Writers(self._by_id[own_id], is_run=True)
            else:
                yield table, self._of_run(table, own_id, ids, origin.version or 0)

    @cached_property
    def _signatures(self) -> Signatures:
        return Signatures(self._mappings)

    @cached_property
    def _functions(self) -> list[tuple[int, int]]:
        """Each binary's functions as bits, and how many they are."""
        bits = (self._signatures.of_binary(binary.records) for binary in self._binaries)
        return [(each, each.bit_count()) for each in bits]

    def _of_run(
        self, table: Records, own_id: bytes | None, ids: Sequence[bytes], raw_version: int
    ) -> Writers:
        present = self._signatures.of_profile(table)

        def score(index: int) -> tuple[int, bool, bool, int]:
            binary, (functions, count) = self._binaries[index], self._functions[index]
            fits_version = any(raw_version in each.raw_versions for each in binary.versions)
            fits_id = binary.build_id in ids or not _is_named_by_its_runs(binary)
            return (present & functions).bit_count(), fits_version, fits_id, -count

        scores = {index: score(index) for index in self._indexes}
        best = max(scores.values())
        if not best[0]:
            return Writers((), is_run=True)
        chosen = tuple(index for index, each in scores.items() if each == best)
        has_other_id = bool(own_id and self._binaries[chosen[0]].build_id)
        return Writers(chosen, is_run=True, is_foreign=has_other_id or best[0] != -best[3])

    def _of_merge(self, table: Records, ids: set[bytes]) -> Writers:
        """Any binary can have a part in a merge, unless the merge lists only other binaries."""
        indexes = self._indexes
        if len(indexes) == 1:
            return Writers((0,), is_run=False)
        if ids & self._by_id.keys():
            indexes = [
                index
                for index in indexes
                if self._binaries[index].build_id in ids
                or not _is_named_by_its_runs(self._binaries[index])
            ]
        present = self._signatures.of_profile(table)

        def share_missing(index: int) -> float:
            functions, count = self._functions[index]
            return 1 - (present & functions).bit_count() / max(count, 1)

        return Writers(tuple(sorted(indexes, key=share_missing)), is_run=False)


def _is_named_by_its_runs(binary: Binary) -> bool:
    return bool(binary.build_id) and all(
        version.number >= _RECORDS_BUILD_IDS for version in binary.versions
    )
