"""Share pure work among the processor's cores.

The workers are forked, so they start at once with all that has been read and parsed. A pool from
`multiprocessing` would take longer to import and start than a small merge does.
"""

import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import IO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each further worker parses again what the others have, and holds it in memory.
_MOST_WORKERS = 4
_TICKET = 4


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Like `map`. Put slow items first. `work` may be repeated, and its side effects lost."""
    workers = min(len(items), os.cpu_count() or 1, _MOST_WORKERS)
    # A fork copies only the calling thread, and any lock that another holds.
    if workers < 2 or threading.active_count() > 1:
        return [work(item) for item in items]
    with ExitStack() as stack:
        tickets, *outputs = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(workers))
        os.write(tickets.fileno(), b"".join(n.to_bytes(_TICKET) for n in range(len(items))))
        os.lseek(tickets.fileno(), 0, os.SEEK_SET)

        def share() -> dict[int, Result]:
            # The processes share the file's offset, so each ticket is read once.
            drawn = map(int.from_bytes, iter(lambda: os.read(tickets.fileno(), _TICKET), b""))
            return {number: work(items[number]) for number in drawn}

        running = {_start(share, output): output for output in outputs}
        stack.callback(_stop, running)
        done = share()
        for process, output in list(running.items()):
            failed = os.waitpid(process, 0)[1]
            del running[process]
            output.seek(0)
            done |= {} if failed else pickle.load(output)
    # What a worker failed at is done again here, where its error can be raised.
    return [done[n] if n in done else work(item) for n, item in enumerate(items)]


def _start(share: Callable[[], object], output: IO[bytes]) -> int:
    if process := os.fork():
        return process
    try:
        pickle.dump(share(), output)
        output.flush()
        os._exit(0)
    finally:
        os._exit(1)


def _stop(running: Iterable[int]) -> None:
    for process in running:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
