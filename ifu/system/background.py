"""Use the time in which Python would only wait for git."""

from collections.abc import Callable
from contextlib import suppress
from threading import Thread

_running: list[Thread] = []


def start(work: Callable[[], object]) -> None:
    """In a thread. Errors are dropped, so it is for work such as filling a cache."""

    def quietly() -> None:
        with suppress(Exception):
            work()

    _running.append(thread := Thread(target=quietly))
    thread.start()


def wait() -> None:
    """Before its caches are read, before a fork, and before the repository closes."""
    while _running:
        _running.pop().join()
