"""Runs the fold on a Dask cluster: batches of inputs, then a tree of combinations."""

from __future__ import annotations

import os
import pickle
import time
from bisect import bisect_left
from contextlib import contextmanager, suppress
from itertools import accumulate, groupby

from profdata._base import thresholds
from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Any, Iterator, Sequence
from profdata._base.optional import import_extra
from profdata._base.version import VERSION
from profdata._base.workers import Workers
from profdata._instr.settings import InstrMerging
from profdata._io.choice import NameChoice
from profdata._io.inputs import Input
from profdata._io.names import is_url
from profdata._io.streams import open_stream
from profdata._pipeline.fold import POSITIONS, Advance, FoldOptions, Partial
from profdata._pipeline.tasks import Batch, Outcome, entry_point, unseen
from profdata._pipeline.threads import fold_on_threads

# Each batch decodes the names again and sends back a sum, so batches are few: just enough to keep
# every worker busy until the end.
_BATCHES_PER_THREAD = 2
# A limit on a batch's bytes bounds the work that is lost when a worker dies, and leaves some for
# workers that join later.
_LARGEST_BATCH = 4 << 30
_FAN_IN = 4
# These paths name a different file in every process.
_PROCESS_PATHS = ("/dev/fd/", "/dev/std", "/proc/")
_PURPOSE = "merging on a cluster"
_POLL_SECONDS = 0.25
_PATIENCE_HINT = "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT=10min waits longer"


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`."""
    distributed = import_extra("distributed", extra="cluster", purpose=_PURPOSE)
    if not address.strip():
        # Dask would start a cluster of its own.
        raise error("bad-option", "the scheduler's address is empty")
    try:
        client = distributed.Client(address, set_as_default=False, name="profdata")
    except Exception as cause:
        raise error(
            "scheduler-unreachable",
            f"cannot reach a Dask scheduler at {address}: {cause}",
            hint="'dask scheduler' prints its address when it starts, as tcp://HOST:8786",
        ) from cause
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()


def fold_on_cluster(
    client: Any,
    inputs: Sequence[Input],
    options: FoldOptions,
    workers: Workers,
    advance: Advance | None = None,
    numbers: Sequence[int] | None = None,
) -> Partial:
    """Each batch gets the user's `-j`, or one thread. What only we can read is folded here."""
    places = numbers or range(len(inputs))
    here = [index for index, given in enumerate(inputs) if _is_local_only(given)]
    there = [index for index, given in enumerate(inputs) if not _is_local_only(given)]
    local_only = [inputs[index] for index in here]
    own = fold_on_threads(local_only, options, workers, advance, [places[index] for index in here])
    if not there:
        return own
    folder, choice = os.getcwd(), inputs[0].choice
    # Workers get the patterns of `--include` and `--exclude`, without the list of files that the
    # patterns have left out here.
    patterns = choice and NameChoice(choice.include, choice.exclude)
    with _cluster_errors():
        threads = _wait_for_threads(client)
        batches = [
            Batch(
                [_as_sent_to_workers(inputs[n], folder, patterns) for n in part],
                [places[n] for n in part],
                options,
                workers.requested or 1,
            )
            for part in _divided(there, inputs, threads)
        ]
        outcome: Outcome = pickle.loads(Tasks(client, advance).result(batches))
    if choice:
        choice.absorb(outcome.choice)
    _check_failed_reads(outcome.partial, inputs, places)
    _repeat_searches(outcome, options)
    return outcome.partial.absorb(own)


def _is_local_only(given: Input) -> bool:
    """Whether only this process can read the input. Standard input and pipes have no size."""
    return given.loaded is not None or not given.size or given.name.startswith(_PROCESS_PATHS)


def _as_sent_to_workers(given: Input, folder: str, choice: NameChoice | None) -> Input:
    path = given.path if is_url(given.name) else os.path.join(folder, given.name)
    return given._replace(path=path, choice=choice)


def _wait_for_threads(client: Any) -> int:
    """How many threads the cluster has, once it has a worker.

    Workers that are started together register within moments, so wait until no more come.
    """
    started = time.monotonic()
    before = threads = sum(client.nthreads().values())
    while not threads or threads != before:
        if not threads:
            _check_patience(started)
        time.sleep(_POLL_SECONDS)
        before, threads = threads, sum(client.nthreads().values())
    return int(threads)


def _check_patience(workers_seen: float) -> None:
    """Raise if the cluster has been without workers for as long as Dask waits for a connection."""
    dask = import_extra("dask", extra="cluster", purpose="merging on a cluster")
    patience = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    if time.monotonic() - workers_seen > patience:
        raise error(
            "no-workers",
            f"the cluster has had no workers for {patience:g} s",
            hint=f"start one with 'dask worker ADDRESS'; {_PATIENCE_HINT}",
        )


def _divided(numbers: list[int], inputs: Sequence[Input], threads: int) -> Iterator[list[int]]:
    """Groups of neighbours, which often come from one binary, of about equal work."""
    starts = [
        0,
        *accumulate(inputs[number].size + thresholds.SMALL_FILE_BYTES for number in numbers),
    ]
    work = starts.pop()
    count = max(_BATCHES_PER_THREAD * threads, work // _LARGEST_BATCH + 1)
    placed = zip(starts, numbers, strict=True)
    for _, group in groupby(placed, key=lambda pair: pair[0] * count // work):
        yield [number for _, number in group]


class Tasks:
    """The tasks of one merge. Dask runs again what a dead worker held, and uses one result."""

    def __init__(self, client: Any, advance: Advance | None) -> None:
        self._client = client
        self._advance = advance
        self._entry = entry_point()
        self._unfinished: list[tuple[Any, Batch]] = []

    def result(self, batches: list[Batch]) -> bytes:
        root = self._submit_tree(batches)
        try:
            self._wait_for(root)
            result: bytes = root.result()
            return result
        finally:
            for future in (root, *(future for future, _ in self._unfinished)):
                future.release()

    def _submit_tree(self, batches: list[Batch]) -> Any:
        if len(batches) == 1:
            future = self._submit("fold_batch", batches[0].packed())
            self._unfinished.append((future, batches[0]))
            return future
        step = -(-len(batches) // _FAN_IN)
        parts = [self._submit_tree(batches[at : at + step]) for at in range(0, len(batches), step)]
        return self._submit("combine", *parts)

    def _submit(self, step: str, *arguments: object) -> Any:
        # A key of its own, or Dask would answer from what the files held in an earlier merge.
        key = f"profdata_{step}-{os.urandom(16).hex()}"
        return self._client.submit(self._entry, VERSION, step, *arguments, key=key)

    def _wait_for(self, root: Any) -> None:
        workers_seen = time.monotonic()
        while not root.done():
            with suppress(TimeoutError):
                root.exception(_POLL_SECONDS)
            self._note_finished()
            if root.done() or self._client.nthreads():
                workers_seen = time.monotonic()
            else:
                _check_patience(workers_seen)

    def _note_finished(self) -> None:
        """Dropping a batch's future lets the cluster free its sum once that is combined."""
        unfinished = []
        for future, batch in self._unfinished:
            if not future.done():
                unfinished.append((future, batch))
            elif self._advance:
                self._advance(len(batch.inputs), sum(each.size for each in batch.inputs), 0)
        self._unfinished = unfinished


@contextmanager
def _cluster_errors() -> Iterator[None]:
    distributed = import_extra("distributed", extra="cluster", purpose=_PURPOSE)
    try:
        yield
    except ProfileError:
        raise
    except ImportError as cause:
        raise error(
            "worker-version",
            f"the cluster cannot run profdata {VERSION}: {cause}",
            hint="install the same version on every worker, and restart them",
        ) from cause
    except distributed.KilledWorker as cause:
        raise error(
            "cluster-failed",
            f"{cause.allowed_failures + 1} workers died while they ran the same part of the merge",
            hint="their logs say why; they may need a higher --memory-limit",
        ) from cause
    except Exception as cause:
        message = f"the merge failed on the cluster: {type(cause).__name__}: {cause}"
        raise error("cluster-failed", message) from cause


def _repeat_searches(outcome: Outcome, options: FoldOptions) -> None:
    """Look here for each binary that a worker looked for.

    That gives the warnings about each binary once, and reveals a binary that a worker could not
    see.
    """
    correlator = options.settings.get(InstrMerging).correlator
    for build_id, found in sorted(outcome.searches):
        if correlator and correlator.finds(build_id) and not found:
            raise error(
                "unseen-input",
                f"a worker cannot see the debug file for build ID {build_id.hex()}",
                hint="--debug-file-directory must be a path that all machines share",
            )


def _check_failed_reads(total: Partial, inputs: Sequence[Input], places: Sequence[int]) -> None:
    """Raise if a worker failed to read a file that opens here.

    The fault is then the cluster's and not the input's, so no failure mode may leave the file out.
    """
    for position, problem in total.warnings:
        if problem.code not in ("io-error", "missing-extra"):
            continue
        given = inputs[bisect_left(places, position // POSITIONS)]
        try:
            open_stream(given.location).close()
        except ProfileError:
            continue
        raise unseen(given, "a worker", problem.message)
