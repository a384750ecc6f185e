"""Folds the members of one archive, on several threads if there are some to spare."""

from __future__ import annotations

from _thread import allocate_lock

from profdata._base import thresholds
from profdata._base.diagnostics import Diagnostic, ProfileError, amended
from profdata._base.functions import partial
from profdata._base.hints import Iterator
from profdata._base.workers import Workers
from profdata._io.contents import Archive, content_of
from profdata._io.inputs import Input
from profdata._io.packing import Member, unreadable
from profdata._io.spool import Spool
from profdata._io.streams import read_as_stored
from profdata._pipeline.fold import Accumulator, Advance, FoldOptions, Partial, combined


def _kept(member: Member, spool: Spool) -> Member:
    content = content_of(member)
    if isinstance(content, Diagnostic):
        return unreadable(member.name, content)
    return member._replace(read=partial(read_as_stored, spool.keep(member.name, content)))


class ArchiveFold:
    """The members are summed apart, and count only once the archive has been read to its end.

    A changed bit in a .tar.gz may leave a well-formed profile, and show only in the last bytes.
    The last entry of a tar may also replace the first.
    """

    def __init__(
        self, archive: Archive, given: Input, position: int, advance: Advance | None
    ) -> None:
        self._archive = archive
        self._given = given
        self._position = position
        self._advance = advance
        self._members: Iterator[tuple[int, Member]] = iter(())
        self._ahead: list[tuple[int, Member]] = []
        self._lock = allocate_lock()
        self._stopped = False
        self._damage: Diagnostic | None = None
        self._bytes_done = 0

    def add_to(
        self, accumulator: Accumulator, options: FoldOptions, workers: Workers, threads: int
    ) -> None:
        """Add the members that count, or else one damaged or empty input. Closes the archive."""
        earlier = accumulator.partial

        def sum_of(members: Iterator[Member]) -> Partial:
            return self._sum(members, accumulator, options, workers, threads)

        try:
            with Spool() as spool:
                # What a caller has taken cannot be taken back, so it must wait for the end.
                total = sum_of(self._spooled(spool) if options.take else self._archive.walk())
            while self._archive.is_outdated and not self._damage:
                if self._advance:
                    self._advance(-total.inputs, 0, -total.inputs)
                total = sum_of(self._archive.walk())
        finally:
            self._archive.close()
        accumulator.partial = earlier
        name = self._given.name
        if self._damage:
            damage = amended(self._damage, hint=f"none of the files in {name} is merged")
            accumulator.add(name, damage, 1, self._position)
        elif total.inputs:
            earlier.absorb(total)
        else:
            accumulator.add(name, memoryview(b""), 1, self._position)
        if self._advance:
            self._advance(0, self._given.size - self._bytes_done, -1)

    def _spooled(self, spool: Spool) -> Iterator[Member]:
        """The members that count, once all are unpacked. A damaged archive has none."""
        while True:
            self._members = enumerate(self._archive.walk())
            members = [_kept(member, spool) for _, member in iter(self._take, None)]
            if self._damage or not self._archive.is_outdated:
                return iter([] if self._damage else members)

    def _sum(
        self,
        members: Iterator[Member],
        accumulator: Accumulator,
        options: FoldOptions,
        workers: Workers,
        threads: int,
    ) -> Partial:
        """One pass over the archive."""
        accumulator.partial = Partial()
        self._members = enumerate(members, self._position)
        self._stopped = False
        # The first two tell whether more threads would pay.
        self._ahead = [placed for placed in (self._take(), self._take()) if placed]
        if len(self._ahead) < 2 or all(
            member.size < thresholds.SMALL_FILE_BYTES for _, member in self._ahead
        ):
            threads = 1
        accumulators = [accumulator, *(Accumulator(options, workers) for _ in range(threads - 1))]
        jobs = [partial(self._work, each) for each in accumulators]
        return combined(workers.run_all(jobs), workers)

    def _work(self, accumulator: Accumulator) -> Partial:
        names = accumulator.partial.member_names
        try:
            for position, member in iter(self._take, None):
                names[position] = member.name
                accumulator.add(member.name, content_of(member), self._given.weight, position)
                if self._advance:
                    self._advance(1, self._newly_read(), 1)
        finally:
            self._stopped = True
        return accumulator.partial

    def _take(self) -> tuple[int, Member] | None:
        with self._lock:
            if self._ahead:
                return self._ahead.pop(0)
            try:
                return None if self._stopped else next(self._members, None)
            except ProfileError as problem:
                self._damage = problem.diagnostic
                return None

    def _newly_read(self) -> int:
        with self._lock:
            before = self._bytes_done
            self._bytes_done = min(max(before, self._archive.offset()), self._given.size)
            return self._bytes_done - before
