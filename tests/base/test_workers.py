import _thread
import itertools
import sys
import threading
import time

import pytest

from profdata._base.workers import Workers, start_timer
from support.instr import INSTR


@pytest.fixture
def most_threads(monkeypatch):
    """A list whose only item is the largest number of threads that ran a job at one time."""
    most, running, lock = [1], [1], threading.Lock()

    start = _thread.start_new_thread

    def counted(job):
        with lock:
            running[0] += 1
            most[0] = max(most[0], running[0])
        job()
        with lock:
            running[0] -= 1

    monkeypatch.setattr(_thread, "start_new_thread", lambda job, _: start(counted, (job,)))
    return most


@pytest.mark.parametrize("count", [1, 2, 5])
def test_map_keeps_the_order(count):
    assert list(Workers(count).map(lambda n: -n, range(500))) == [-n for n in range(500)]


@pytest.mark.parametrize("count", [1, 3])
def test_map_reports_the_first_failure_in_its_turn(count):
    def items():
        yield from range(5)
        raise KeyError("no more items")

    def work(item):
        return 1 // (item - 7)

    results = Workers(count).map(work, items())
    assert [next(results) for _ in range(5)] == [-1] * 5
    with pytest.raises(KeyError):
        next(results)
    with pytest.raises(ZeroDivisionError):
        list(Workers(count).map(work, range(100)))


def test_map_works_only_a_little_ahead():
    source = itertools.count()
    results = Workers(3).map(str, source)
    assert next(results) == "0"
    results.close()
    assert next(source) <= 7


def test_a_thread_that_becomes_free_joins_a_map():
    workers, goes_on, meeting = Workers(2), threading.Event(), threading.Barrier(2, timeout=60)
    other_job = workers.start(goes_on.wait)
    results = workers.map(lambda item: item and meeting.wait(), range(3))
    assert next(results) == 0
    goes_on.set()
    other_job()
    assert sorted(results) == [0, 1]


def test_jobs_really_run_side_by_side():
    meeting = threading.Barrier(3, timeout=60)
    assert sorted(Workers(3).run_all([meeting.wait] * 3)) == [0, 1, 2]


def test_nested_jobs_share_the_threads():
    workers, meeting = Workers(2), threading.Barrier(2, timeout=60)

    def outer():
        meeting.wait()
        inner = workers.run_all([threading.get_ident] * 3)
        meeting.wait()
        return set(inner)

    first, second = workers.run_all([outer, outer])
    assert len(first) == len(second) == 1


@pytest.mark.parametrize("encoding", ["--binary", "--text"])
def test_one_thread_means_one_thread(encoding, merge, most_threads, zero_thresholds):
    inputs = [INSTR / "raw/v10-clang22-ir.profraw"] * 4
    alone = merge("-j=1", encoding, *inputs)
    assert most_threads == [1]
    assert merge("-j=2", encoding, *inputs) == alone
    assert most_threads[0] > 1


def test_each_input_goes_to_one_thread_wherever_threads_are_switched(merge):
    def switch_threads(*_):
        time.sleep(0)

    inputs = [INSTR / "raw/v10-clang22-ir.profraw"] * 200
    expected = merge("-j=1", *inputs)
    start = _thread.start_new_thread

    def switching(job):
        sys.setprofile(switch_threads)
        job()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_thread, "start_new_thread", lambda job, _: start(switching, (job,)))
        assert merge("-j=8", *inputs) == expected


def test_a_thread_that_was_refused_is_not_asked_for_again(monkeypatch):
    attempts = []

    def refuse(job, _):
        attempts.append(job)
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(_thread, "start_new_thread", refuse)
    assert list(Workers(4).map(abs, range(100))) == list(range(100))
    assert len(attempts) == 3


def test_a_merge_goes_on_where_no_thread_can_start(merge, monkeypatch):
    def refuse(*_):
        raise RuntimeError("can't start new thread")

    inputs = [INSTR / "raw/v10-clang22-ir.profraw"] * 4
    expected = merge("-j=2", *inputs)
    monkeypatch.setattr(_thread, "start_new_thread", refuse)
    assert merge("-j=2", *inputs) == expected


def test_a_timer_whose_thread_dies_at_its_start_does_not_hold_up_the_caller(monkeypatch):
    started = []
    monkeypatch.setattr(_thread, "start_new_thread", lambda run, _: started.append(run))
    start_timer(lambda: None)
    assert len(started) == 1
