import threading

import pytest

from bitextkit.core.errors import BitextkitError, collecting_warnings, warn
from bitextkit.core.threads import side_by_side, use_threads


def test_jobs_run_at_once_and_their_warnings_keep_the_order():
    second_has_warned = threading.Event()

    def first():
        assert second_has_warned.wait(30)
        warn("first")
        return 1

    def second():
        warn("second")
        second_has_warned.set()
        return 2

    with use_threads(2), collecting_warnings() as warnings:
        assert side_by_side(first, second) == [1, 2]
    assert warnings == ["first", "second"]


def test_one_thread_does_the_jobs_in_turn():
    with use_threads(1):
        assert set(side_by_side(threading.get_ident, threading.get_ident)) == {threading.get_ident()}


def test_a_failure_waits_for_the_job_that_has_begun():
    begun = threading.Event()
    finished = []

    def failing():
        assert begun.wait(30)
        raise BitextkitError("full")

    def slow():
        begun.set()
        threading.Event().wait(0.1)
        finished.append(True)

    with use_threads(2), pytest.raises(BitextkitError, match="full"):
        side_by_side(failing, slow)
    assert finished


def test_a_failure_in_the_background_is_raised():
    with use_threads(2), pytest.raises(ZeroDivisionError):
        side_by_side(list, lambda: 1 / 0)
