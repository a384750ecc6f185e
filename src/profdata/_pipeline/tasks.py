"""What the workers of a cluster run.

Arguments and results are pickled bytes. Combining destroys a partial result, and Dask may hand one
value to a task twice. Bytes stay as they are, and the scheduler needs none of our classes.
"""

from __future__ import annotations

import os
import pickle
import socket
import zlib
from importlib import import_module

from profdata._base.diagnostics import ProfileError, error
from profdata._base.functions import reduce
from profdata._base.hints import Callable, NamedTuple, Sequence
from profdata._base.workers import Workers
from profdata._instr.settings import InstrMerging
from profdata._io import remote
from profdata._io.choice import NameChoice
from profdata._io.inputs import Input
from profdata._io.names import is_url
from profdata._pipeline.fold import FoldOptions, Partial
from profdata._pipeline.threads import fold_on_threads


class Batch(NamedTuple):
    """Some of the inputs, for one task."""

    inputs: Sequence[Input]
    numbers: Sequence[int]
    """The inputs' places among all those of the merge."""
    options: FoldOptions
    threads: int

    def packed(self) -> bytes:
        """The batch, pickled and compressed. The scheduler keeps every batch in its memory."""
        return zlib.compress(pickle.dumps(self), 1)


class Outcome(NamedTuple):
    """What one task, or several together, give back."""

    partial: Partial
    searches: set[tuple[bytes, bool]]
    """The build IDs that were looked up for correlation, and whether each was found."""
    choice: NameChoice
    """Which members of archives `--include` and `--exclude` have matched and left out."""

    def absorb(self, other: Outcome) -> Outcome:
        self.choice.absorb(other.choice)
        searches = self.searches | other.searches
        return Outcome(self.partial.absorb(other.partial), searches, self.choice)


def fold_batch(packed: bytes) -> bytes:
    """Add up a packed `Batch`, and give its pickled `Outcome`."""
    batch: Batch = pickle.loads(zlib.decompress(packed))
    # One URL shows whether this worker has the packages and the credentials.
    urls = [given for given in batch.inputs if is_url(given.name)]
    for given in (*urls[:1], *(given for given in batch.inputs if not is_url(given.name))):
        _check_seen(given)
    workers = Workers(batch.threads)
    partial = fold_on_threads(batch.inputs, batch.options, workers, numbers=batch.numbers)
    correlator = batch.options.settings.get(InstrMerging).correlator
    searches = correlator.searches() if correlator else set()
    choice = (batch.inputs[0].choice if batch.inputs else None) or NameChoice()
    return pickle.dumps(Outcome(partial, searches, choice), pickle.HIGHEST_PROTOCOL)


def combine(*outcomes: bytes) -> bytes:
    """Add up pickled outcomes."""
    total = reduce(Outcome.absorb, map(pickle.loads, outcomes))
    return pickle.dumps(total, pickle.HIGHEST_PROTOCOL)


def _check_seen(given: Input) -> None:
    """This ends the merge under any failure mode, since the fault is not the input's."""
    worker = f"the worker on {socket.gethostname()}"
    try:
        location = given.location
        size = remote.size_of(location) if is_url(location) else os.stat(location).st_size
    except OSError as cause:
        raise unseen(given, worker, str(cause.strerror)) from None
    except ProfileError as problem:
        raise unseen(given, worker, problem.diagnostic.message) from None
    if size != given.size:
        raise unseen(given, worker, f"it has {size} bytes there and {given.size} here")


def unseen(given: Input, worker: str, reason: str) -> ProfileError:
    """The error for an input that the client can read and a worker cannot."""
    return error(
        "unseen-input",
        f"{worker} cannot see this file: {reason}",
        file=given.name if is_url(given.name) else given.location,
        hint="workers read the inputs themselves: use a path that all machines share, "
        "or a URL that they have credentials for",
    )


def entry_point() -> Callable[..., bytes]:
    """The function that Dask calls on a worker. It checks the worker's version first.

    Dask sends a local function as code, so the check works even where the package is missing.
    """

    def run(version: str, step: str, *arguments: bytes) -> bytes:
        try:
            found = f"profdata {import_module('profdata._base.version').VERSION}"
        except ImportError:
            found = "no profdata"
        if found != f"profdata {version}":
            raise ImportError(f"the worker on {socket.gethostname()} has {found}")
        result: bytes = getattr(import_module("profdata._pipeline.tasks"), step)(*arguments)
        return result

    return run
