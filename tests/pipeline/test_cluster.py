"""A merge on real `dask scheduler` and `dask worker` processes is the merge on threads."""

import gzip
import os
import shutil
import sys
import tarfile
from importlib.util import find_spec

import pytest

import profdata as api
from profdata._io.inputs import Input
from profdata._pipeline import tasks
from profdata._pipeline.fold import FoldOptions, finish
from support import DATA, posix_only, profdata, require
from support.compilers import COVERAGE, PROGRAMS, clang, raw_profiles
from support.instr import INSTR, Merger, counters_of, parse_file, record
from support.servers import HOST, LOOPBACK_ONLY, Cluster, free_ports

SITUATIONS = DATA / "situations"
SAMPLES = DATA / "sample" / "llvm-22"
RAW = INSTR / "raw"
MERGES = {
    "versions": [*sorted(RAW.glob("*-ir*.profraw")), "--llvm=22"],
    "weights": [f"--weighted-input={n},{RAW}/v10-clang22-vtable.profraw" for n in (1, 7, 2**62)],
    "traces": [RAW / "v10-clang22-temporal.profraw"] * 9
    + ["--temporal-profile-trace-reservoir-size=2"],
    "clash": [SITUATIONS / "same-hash-other-length"] * 3,
    "bad inputs, lenient": [SITUATIONS / "killed-test", "--failure-mode=all"],
    "samples": [*sorted(SAMPLES.glob("*s.binary")), *[SAMPLES / "nested.binary"] * 5],
    "labels": [*[DATA / "labels" / "v1-instr.profdata"] * 2, RAW / "v10-clang22-fe.profraw"],
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    require(find_spec("distributed"), "the 'cluster' extra")
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        started.add_workers(2)
        yield started


@pytest.fixture(scope="module")
def client(cluster):
    from distributed import Client

    with Client(cluster.address, set_as_default=False) as connected:
        yield connected


@pytest.fixture
def merge(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The command silences logging for good, which the other tests of this process may need.
    monkeypatch.setattr("logging.disable", lambda: None)
    return Merger(tmp_path, capsys)


@pytest.fixture
def both(merge, cluster):
    def compare(*arguments, status=0):
        on_threads = merge(*arguments, status=status), merge.messages
        on_cluster = merge(*arguments, "--scheduler", cluster.address, status=status)
        assert (on_cluster, merge.messages) == on_threads
        return merge.messages

    return compare


@pytest.fixture
def impatient():
    import dask.config

    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        yield


@pytest.mark.parametrize("text", [record("f", 1, ["{}", 1]), "f:{0}:1\n 1: {0} g:3\n"])
def test_fractions_and_normalising(merge, both, tmp_path, text):
    for number in range(9):
        merge.file(f"{'abc'[number % 3]}/{number}", text.format(7**number))
    merge.file("b/bad", "\1\2\3" * 9)
    inputs = ("a", "--weighted-input=0.3,b", "--weighted-input=0.3,c", "--failure-mode=all")
    assert f"b{os.sep}bad" in both(*inputs) == both(*inputs, "--normalize")


def write_runs(folder, count):
    """Each count is another power of ten, so the sum tells how often each file was added."""
    folder.mkdir()
    for run in range(count):
        (folder / f"{run:02}").write_text(record("f", 1, [10**run]).ljust(40, "\n"))
    return folder


@pytest.mark.parametrize("name", MERGES)
def test_bytes_and_messages_are_those_of_threads(name, both):
    both(*MERGES[name])


def test_failures_are_those_of_threads(both):
    assert "[bad-inputs]" in both(SITUATIONS / "killed-test", status=1)
    assert "[mixed-families]" in both(*MERGES["samples"], *MERGES["labels"], status=1)


def test_labels_select_inputs(both, merge):
    for run in write_runs(merge.folder / "runs", 6).iterdir():
        run.write_bytes(merge(run, f"--label=odd={int(run.name) % 2}"))
    both("runs", "--select=odd=1")
    assert api.read(merge.output).labels == {"odd": ("1",)}
    assert counters_of(merge.records(merge.output.rename("selected"))) == {"f": [101010]}
    assert f"runs{os.sep}01" in both("runs", "--require-same=odd", status=1)


def test_patterns_choose_inside_archives_on_the_workers(both, merge):
    write_runs(merge.folder / "runs", 4)
    for name in ("a.tar", "b.tar", "c.tar"):
        with tarfile.open(name, "w") as tar:
            tar.add("runs")
    patterns = ("--include=0[0-2]", "--exclude=b.tar/runs/01", "--exclude=absent")
    messages = both("a.tar", "b.tar", "c.tar", *patterns, "--text")
    assert counters_of(parse_file(merge.output)) == {"f": [323]}
    assert "merged 8 of 8 inputs; left out 4 other files by name" in messages
    assert messages.count("[no-match]") == 1 and "'absent'" in messages


def test_relative_paths_and_archives_keep_their_names(both, merge):
    runs = write_runs(merge.folder / "runs", 3)
    (runs / "cut.gz").write_bytes(gzip.compress(bytes(99))[:-4])
    with tarfile.open("runs.tgz", "w:gz") as tar:
        tar.add("runs")
    messages = both("runs", "runs.tgz", "--failure-mode=all", "--text")
    assert counters_of(parse_file(merge.output)) == {"f": [222]}
    assert f"warning: runs{os.sep}cut.gz: " in messages
    assert "warning: runs.tgz/runs/cut.gz: " in messages


def test_binaries_are_found_for_correlation(both, merge, cluster, client):
    program = merge.folder / "values"
    flags = ("-mllvm", "-profile-correlate=binary", "-Wl,--build-id=0x0123456789abcdef")
    clang(22, *COVERAGE, *flags, PROGRAMS / "values.c", "-o", program)
    raws = raw_profiles(program, [], ["41"], ["7"])
    both(*raws, "--binary-file=values")
    (merge.folder / "debug/.build-id/01").mkdir(parents=True)
    program.rename("debug/.build-id/01/23456789abcdef.debug")
    assert not both(*raws, "--correlate=binary", "--debug-file-directory=debug")
    private = ("--correlate=binary", "--debug-file-directory=/proc/self/cwd/debug")
    lenient = ("--failure-mode=warn", "--scheduler", cluster.address)
    assert "cannot see the debug file" in merge.error(*raws, *private, *lenient)


def test_the_command_reads_its_own_standard_input_and_stays_on_loopback(cluster, tmp_path):
    runs = write_runs(tmp_path / "runs", 3)
    words = ("merge", "-", runs, "--text", "-o", tmp_path / "out", "--scheduler", cluster.address)
    done = profdata(*words, stdin=record("f", 1, [5000]).encode(), env=LOOPBACK_ONLY)
    assert counters_of(parse_file(tmp_path / "out")) == {"f": [5111]}
    assert not done.stderr


def test_the_client_reads_no_file_and_receives_one_sum(client, tmp_path, monkeypatch):
    from distributed import Future

    received = []
    result = Future.result
    monkeypatch.setattr(Future, "result", lambda self: received.append(self.key) or result(self))
    monkeypatch.setattr("profdata._pipeline.threads.open_input", None)
    runs = write_runs(tmp_path / "runs", 12)
    merged = api.merge([runs], client=client)
    monkeypatch.undo()
    assert [key.partition("-")[0] for key in received] == ["profdata_combine"]
    assert merged == api.merge([runs])


def test_a_second_merge_sees_changed_files(both, merge):
    runs = write_runs(merge.folder / "runs", 2)
    both(runs)
    (runs / "00").write_text(record("f", 1, [7]).ljust(40, "\n"))
    both(runs)


def test_tasks_may_run_twice(tmp_path):
    run = write_runs(tmp_path / "runs", 1) / "00"
    given = Input("run", size=run.stat().st_size, path=str(run))
    sums = [tasks.fold_batch(tasks.Batch([given], [n], FoldOptions(), 1).packed()) for n in (0, 1)]
    tasks.combine(*sums)
    total = tasks.pickle.loads(tasks.combine(*sums)).partial
    assert finish(total, [given] * 2, FoldOptions(), pytest.fail)[0].records.counters.tolist() == [
        2
    ]


@posix_only("/proc")
def test_a_path_that_workers_cannot_see_is_an_error_in_any_mode(merge, cluster, monkeypatch):
    write_runs(merge.folder / "runs", 1)
    # This names another directory in each process, as /tmp does on each machine.
    monkeypatch.setattr(os, "getcwd", lambda: "/proc/self/cwd")
    words = ("runs", "--failure-mode=warn", "--scheduler", cluster.address)
    assert "cannot see this file: No such file or directory [unseen-input]" in merge.error(*words)
    (cluster.folder / "runs").mkdir()
    (cluster.folder / "runs" / "00").write_text(record("f", 1, [9]))
    assert "it has 9 bytes there and 40 here" in merge.error(*words)
    shutil.rmtree(cluster.folder / "runs")


@pytest.mark.parametrize("version, words", [("0.0.1", "profdata 0.0.1"), (None, "no profdata")])
def test_workers_need_the_same_version(version, words, merge, cluster, client):
    def install():
        name = "profdata._base.version"
        sys.modules[name] = version and type(sys)(name)
        if version:
            sys.modules[name].VERSION = version

    client.run(install)
    try:
        message = merge.error(*MERGES["clash"], "--scheduler", cluster.address)
    finally:
        client.run(lambda: bool(sys.modules.pop("profdata._base.version")))
    assert f"has {words} [worker-version]" in message


def test_the_extra_is_named(merge, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "'cluster' extra" in merge.error(*MERGES["clash"], f"--scheduler={HOST}:1")


def test_an_unreachable_scheduler_is_named(merge, cluster, impatient):
    address = f"tcp://{HOST}:{free_ports(1)[0]}"
    message = merge.error(*MERGES["clash"], "--scheduler", address)
    assert f"cannot reach a Dask scheduler at {address}" in message
    assert "address is empty" in merge.error(*MERGES["clash"], "--scheduler=")


def stall_after(count, unless):
    """To run on a worker. After `count` inputs, it says so and waits for the file `unless`."""

    def stall():
        import time

        from profdata._pipeline import threads

        opened, open_input = [], threads.open_input

        def stalling(*arguments):
            opened.append(arguments)
            if len(opened) > count:
                print("stalled", flush=True)
                while not os.path.exists(unless):
                    time.sleep(0.05)
            return open_input(*arguments)

        threads.open_input = stalling

    return stall


def test_a_cluster_that_loses_its_parts(cluster, merge, tmp_path):
    """One story, since each start of a process costs seconds."""
    import dask.config
    from distributed import Client

    runs = write_runs(tmp_path / "runs", 12)
    with (
        Cluster(tmp_path) as fragile,
        Client(fragile.address, timeout=120, set_as_default=False) as client,
    ):
        words = (runs, "--text", "--scheduler", fragile.address)
        with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
            assert "no workers for 2 s" in merge.error(*words)

        # The victim dies with the sum of one batch of three, and in the middle of the next.
        victim, survivor = fragile.add_workers(2)
        address_of = {pid: address for address, pid in client.run(os.getpid).items()}
        client.run(stall_after(4, "never"), workers=[address_of[victim.pid]])
        client.run(stall_after(0, "go"), workers=[address_of[survivor.pid]])
        command = fragile.start(sys.executable, "-m", "profdata", "merge", "-o", "out", *words)
        fragile.wait_for_log(victim, "stalled")
        victim.kill()
        (tmp_path / "go").touch()
        assert (command.wait(120), command.log.read_text()) == (0, "")
        assert counters_of(parse_file(tmp_path / "out")) == {"f": [111_111_111_111]}

        (tmp_path / "go").unlink()
        stalls = survivor.log.read_text().count("stalled")
        command = fragile.start(
            *command.args, env={"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
        )
        fragile.wait_until(lambda: survivor.log.read_text().count("stalled") > stalls, command)
        client.close()
        fragile.scheduler.kill()
        assert command.wait(120) == 1
        assert command.log.read_text().startswith("error: the merge failed on the cluster")
