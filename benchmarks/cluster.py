"""Measure what a batch costs on a cluster, and how large a partial result is."""

from __future__ import annotations

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from distributed import Client, LocalCluster

from benchmarks.command_line import parse_arguments
from benchmarks.measure import BenchmarkError, Command, execute
from benchmarks.tables import print_heading, print_row, seconds, size
from benchmarks.workloads import CACHE, files_of, generate
from profdata._base.workers import ONE_THREAD
from profdata._io.inputs import Input
from profdata._pipeline.cluster import Tasks
from profdata._pipeline.fold import FoldOptions
from profdata._pipeline.tasks import Batch, combine, fold_batch
from profdata._pipeline.threads import fold_on_threads

# The installation that the other benchmarks time has no Dask.
PROFDATA = Path(sys.executable).with_name("profdata")
NAMES = ("coverage", "pgo", "many-binaries", "shards", "sample")
BATCHES = 4
EMPTY_BATCHES = 200
COLUMNS = (
    "Workload",
    "Input",
    "Adding one file",
    "Overhead of a batch",
    "Size of a partial result",
    "Combining four partial results",
)
COMMAND_COLUMNS = ("Workload", "Threads: wall", "Two local workers: wall", "The client: CPU")


def inputs_of(workload: str) -> list[Input]:
    files = files_of(workload)
    return [Input(str(file), size=file.stat().st_size, path=str(file)) for file in files]


def in_batches(inputs: Sequence[Input]) -> bytes:
    """The work of the tasks, without Dask."""
    ends = [len(inputs) * batch // BATCHES for batch in range(BATCHES + 1)]
    batches = [
        Batch(inputs[start:end], range(start, end), FoldOptions(), 1)
        for start, end in pairwise(ends)
    ]
    return combine(*(fold_batch(batch.packed()) for batch in batches))


def best_time(job: Callable[[], object], clock: Callable[[], float], runs: int) -> float:
    def once() -> float:
        start = clock()
        job()
        return clock() - start

    return min(once() for _ in range(runs))


def batch_costs(workload: str, runs: int) -> list[str]:
    inputs = inputs_of(workload)
    cpu_time = partial(best_time, clock=time.process_time, runs=runs)
    whole = cpu_time(lambda: fold_on_threads(inputs, FoldOptions(), ONE_THREAD))
    split = cpu_time(lambda: in_batches(inputs))
    total = in_batches(inputs)
    return [
        f"{len(inputs)} files, {size(sum(each.size for each in inputs))}",
        f"{whole / len(inputs) * 1000:.1f} ms",
        seconds((split - whole) / (BATCHES - 1)),
        size(len(total)),
        seconds(cpu_time(lambda: combine(*[total] * BATCHES))),
    ]


def children_time() -> float:
    used = os.times()
    return used.children_user + used.children_system


def command_times(workload: str, address: str, runs: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        here, there = Path(folder, "here"), Path(folder, "there")
        merge = [PROFDATA, "merge", CACHE / workload, "-o"]
        commands = (
            Command([*merge, here], here),
            Command([*merge, there, "--scheduler", address], there),
        )
        times = [min(execute(command) for _ in range(runs)) for command in commands]
        times.append(best_time(partial(execute, commands[1]), children_time, runs))
        if here.read_bytes() != there.read_bytes():
            raise BenchmarkError(f"{workload}: the cluster wrote other bytes")
    return list(map(seconds, times))


def main() -> None:
    names, runs = parse_arguments(__doc__, NAMES, runs=3)
    generate([*names, "tiny"])
    print(f"Best of {runs} runs. {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.")
    print_heading("CPU time of one thread", COLUMNS)
    for name in names:
        print_row([name, *batch_costs(name, runs)])
    # Without a host, Dask would look for a public address.
    local = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local as cluster, Client(cluster) as client:
        print_heading("The whole command", COMMAND_COLUMNS)
        for name in ("tiny", names[0]):
            print_row([name, *command_times(name, cluster.scheduler_address, runs)])
        empty = [Batch([], [], FoldOptions(), 1)] * EMPTY_BATCHES
        # The scheduler runs in this process.
        cpu = best_time(lambda: Tasks(client, None).result(empty), time.process_time, runs)
        print(f"\nClient and scheduler: {cpu / EMPTY_BATCHES * 1000:.1f} ms of CPU for each batch.")


if __name__ == "__main__":
    main()
