"""Drops the coldest functions until a profile's file is small enough.

llvm-profdata writes the file, drops some functions if it is too large, and tries again. We take the
same steps, to end with the same functions. But where the cold ones are a small part of the file,
each try drops only a few, and there are thousands of tries. `_shortcut` then finds where they would
end. If it cannot tell, as in any compressed file, we stop following LLVM after `_MOST_TRIES`, and
keep as many as fit.
"""

from __future__ import annotations

from bisect import bisect_right
from itertools import count

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.functions import cache, partial
from profdata._base.hints import Callable
from profdata._base.text import counted
from profdata._core.family import Parts
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.regroup import marked_preinlined

# Most profiles fit within this many tries, which cost less than the shortcut's search.
_TRIES_BEFORE_SHORTCUT = 6
_MOST_TRIES = 30


def encoded_within(
    limit: int,
    model: SampleModel,
    encode: Callable[[SampleModel, Warn], Parts],
    warn: Warn,
    *,
    compressed: bool,
) -> Parts:
    """The file with the functions that LLVM keeps. Only the last try's warnings count."""
    whole = model = marked_preinlined(model)

    @cache
    def size_with(functions: int) -> int:
        return sum(map(len, encode(whole.select(range(functions)), lambda _: None)))

    for tries in count(1):
        warnings: list[Diagnostic] = []
        parts = encode(model, warnings.append)
        size = sum(map(len, parts))
        if size <= limit:
            break
        functions = len(model.table)
        kept = _kept_of(functions, size, limit)
        if kept <= 0:
            raise error(
                "too-large",
                f"Profile encoding too large: with {counted(functions, 'function')} it takes "
                f"{size:,} bytes, and trimming it to {limit:,} leaves none",
                hint="raise --output-size-limit, or try --compress-all-sections or --use-md5",
            )
        # A compressed file may grow when it loses a function, so no search can tell where LLVM
        # ends. The later search only needs a number that fits.
        if tries == _TRIES_BEFORE_SHORTCUT and not compressed:
            kept = _shortcut(kept, size_with, limit)
        elif tries == _MOST_TRIES:
            kept = _most_that_fit(kept, size_with, limit) or 1
        model = whole.select(range(kept))
    for warning in warnings:
        warn(warning)
    return parts


def _kept_of(functions: int, size: int, limit: int) -> int:
    """How many functions LLVM tries next, after `functions` took `size` bytes.

    It supposes that the size goes with the square root of their number, since hot ones are large.
    """
    return min(int(functions * (limit / size) * (limit / size) + 0.5), functions - 1)


def _most_that_fit(most: int, size_with: Callable[[int], int], limit: int) -> int:
    """A number of functions, up to `most`, that fits where one more would not. It may be 0."""
    return bisect_right(range(1, most + 1), limit, key=size_with)


def _shortcut(start: int, size_with: Callable[[int], int], limit: int) -> int:
    """The number of functions at which LLVM's tries from `start` end, or `start` if in doubt.

    They end at the largest number that fits, unless one of them drops more than it had to.
    """
    if size_with(start) <= limit:
        return start
    fitting = _most_that_fit(start - 1, size_with, limit)
    if not fitting:
        return 1
    # No try above `unchecked` drops too much. A try below it has at most the same size, and so
    # keeps at least the same share of its functions. That clears a whole range of tries at once.
    unchecked = start
    while unchecked > fitting:
        size = size_with(unchecked)
        highest_in_doubt = fitting + bisect_right(
            range(fitting + 1, unchecked + 1),
            fitting - 1,
            key=partial(_kept_of, size=size, limit=limit),
        )
        if highest_in_doubt == unchecked:
            return start
        unchecked = highest_in_doubt
    return fitting
