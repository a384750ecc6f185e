"""Runs the fold on this machine's cores. The kernels release the GIL."""

from __future__ import annotations

from itertools import compress, groupby

from profdata._base import optional, thresholds
from profdata._base.hints import TYPE_CHECKING, Callable, Iterable, Iterator, Sequence
from profdata._base.workers import Workers
from profdata._io.contents import Archive, open_input
from profdata._io.inputs import Input, sizes_of, total_size
from profdata._io.names import is_url
from profdata._io.streams import Reader
from profdata._native.column import Column
from profdata._pipeline.decode import start_check
from profdata._pipeline.fold import POSITIONS, Accumulator, Advance, FoldOptions, Partial, combined

if TYPE_CHECKING:
    from profdata._io import read_ahead
    from profdata._pipeline import members
else:
    read_ahead = optional.later("profdata._io.read_ahead")
    members = optional.later("profdata._pipeline.members")

Fold = Callable[
    [Sequence[Input], FoldOptions, Workers, Advance | None, Sequence[int] | None], Partial
]
"""Adds inputs up, on threads or on a cluster. It takes the arguments of `fold_on_threads`."""

# The threads for URLs, which mostly wait. Each has its own sum, so more would cost too much memory.
_DOWNLOADS = 8
_PIECES_PER_THREAD = 4


def fold_on_threads(
    inputs: Sequence[Input],
    options: FoldOptions,
    workers: Workers,
    advance: Advance | None = None,
    numbers: Iterable[int] | None = None,
) -> Partial:
    """Add the inputs up.

    If these are only some inputs of a merge, `numbers` gives their places in it. Those must
    ascend, unless the options have a `take`.
    """
    if not workers.requested and inputs and is_url(inputs[-1].name):
        workers = Workers(max(workers.count, _DOWNLOADS))
    count = max(1, min(_useful_threads(inputs, workers), len(inputs)))
    numbered = list(numbers) if numbers else range(len(inputs))
    starts = _piece_starts(inputs, count)
    # All threads take from this. No step of it may run Python code, or two could get the same.
    pieces = iter(Column(compress(range(len(inputs)), starts)))

    check = start_check(options.family)

    def share() -> Iterator[tuple[int, tuple[Input, bytes | None]]]:
        """The inputs that one thread gets: each one's index, and its content if that is at hand."""
        if count == 1 and len(inputs) > thresholds.FILES_READ_TOGETHER and workers.count > 1:
            return enumerate(read_ahead.read_ahead(inputs, workers))
        indexes = (at for first in pieces for at in range(first, starts.index(True, first + 1)))
        return ((index, (inputs[index], None)) for index in indexes)

    def work() -> Partial:
        accumulator = Accumulator(options, workers, is_lone=len(inputs) == 1)
        reader = Reader()
        try:
            for index, (given, content) in share():
                position = numbered[index] * POSITIONS
                opened = open_input(given, reader, check, content)
                if isinstance(opened, Archive):
                    fold = members.ArchiveFold(opened, given, position, advance)
                    fold.add_to(accumulator, options, workers, workers.count // count)
                    continue
                accumulator.add(given.name, opened, given.weight, position, not starts[index + 1])
                del opened  # If it is mapped, it should not be in memory beside the next one.
                if advance:
                    advance(1, given.size, 0)
        finally:
            _use_up(pieces)
        return accumulator.partial

    return combined(workers.run_all([work] * count), workers)


def _useful_threads(inputs: Sequence[Input], workers: Workers) -> int:
    if workers.requested:
        return workers.count
    if total_size(inputs) < thresholds.SMALL_FILE_BYTES * len(inputs):
        return 1
    # Each thread decodes the names again, so it is worth starting only for two files or more.
    return min(workers.count, (len(inputs) + 1) // 2)


def _piece_starts(inputs: Sequence[Input], threads: int) -> list[bool]:
    """For each input, and for the end, whether it starts a piece, which goes to one thread.

    A few inputs of one size are likely to be runs of one program, and make one piece. Where there
    are many, it pays that every thread gets to know the program.
    """
    most = min(thresholds.RUNS_ON_ONE_THREAD, len(inputs) // (_PIECES_PER_THREAD * threads))
    starts: list[bool] = []
    for size, alike in groupby(sizes_of(inputs)):
        count = sum(1 for _ in alike)
        starts += [True] + [not size or count > most] * (count - 1)
    return [*starts, True]


def _use_up(pieces: Iterator[int]) -> None:
    """After an interrupt or a failure in one thread, leave the others nothing to start."""
    for _ in pieces:
        pass
