"""Share pure work among the processor's cores.

The workers are forked, so they start at once with all that has been read and parsed. A pool from
`multiprocessing` would take longer to import and start than a small merge does.
"""

import mmap
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each further worker parses again what the others have, and holds it in memory.
_MOST_WORKERS = 4


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Like `map`. `work` may be repeated, and its side effects lost.

    Workers start at the two ends and meet, so put slow items there, and keep together those that
    read the same files.
    """
    workers = min(len(items), os.cpu_count() or 1, _MOST_WORKERS)
    # A fork copies only the calling thread, and any lock that another holds.
    if workers < 2 or threading.active_count() > 1:
        return [work(item) for item in items]
    with ExitStack() as stack:
        taken = stack.enter_context(mmap.mmap(-1, len(items)))

        def share(worker: int) -> dict[int, Result]:
            done = {}
            for number in _route(worker, workers, len(items)):
                # With no lock, two may take the same item. That only costs time.
                if not taken[number]:
                    taken[number] = 1
                    done[number] = work(items[number])
            return done

        running: dict[int, IO[bytes]] = {}
        stack.callback(_stop, running)
        for worker in range(1, workers):
            reading, writing = os.pipe()
            with open(writing, "wb") as output:
                results = stack.enter_context(open(reading, "rb"))
                running[_start(partial(share, worker), output)] = results
        done = share(0)
        for pipe in running.values():
            with suppress(EOFError, pickle.UnpicklingError):
                done |= pickle.load(pipe)
    # What a worker failed at is done again here, where its error can be raised.
    return [done[n] if n in done else work(item) for n, item in enumerate(items)]


def _route(worker: int, workers: int, count: int) -> list[int]:
    """Every item. Each pair of workers goes through its own part first, from the two ends."""
    start = (worker + worker % 2) * count // workers
    route = [*range(start, count), *range(start)]
    return route[::-1] if worker % 2 else route


def _start(share: Callable[[], object], output: IO[bytes]) -> int:
    if process := os.fork():
        return process
    try:
        output.write(pickle.dumps(share()))
        output.flush()
    finally:
        os._exit(0)


def _stop(running: Iterable[int]) -> None:
    for process in running:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
