import threading
from functools import partial

import pytest

from profdata._base.shared_work import SharedWork


def test_a_thread_works_ahead_while_another_has_the_first_job():
    shared, done = SharedWork(), []
    first_begun, last_done = threading.Event(), threading.Event()

    def work(number):
        if number == 0:
            first_begun.set()
            assert last_done.wait(60)
        done.append(number)
        if number == 2:
            last_done.set()
        return number * 10

    works = [(number, partial(work, number)) for number in range(3)]
    theirs = []
    other = threading.Thread(target=lambda: theirs.extend(shared.results(works)))
    other.start()
    assert first_begun.wait(60)
    ours = list(shared.results(works))
    other.join()
    assert ours == theirs == [0, 10, 20]
    assert done == [1, 2, 0]


def test_a_failure_comes_in_its_turn_and_nothing_is_kept():
    shared = SharedWork()
    results = shared.results([("a", lambda: 1), ("b", lambda: 1 // 0), ("c", lambda: 3)])
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert list(shared.results([(key, partial(str.upper, key)) for key in "abc"])) == [*"ABC"]
