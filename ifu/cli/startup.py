"""Import while git works. On a small merge, imports take as long as everything else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread

# The default of 5 ms would be paid several times for each git process.
_SWITCH_SECONDS = 0.0002


@contextmanager
def importing(*modules: str) -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    thread = Thread(target=lambda: [import_module(name) for name in modules])
    thread.start()
    try:
        yield
    finally:
        thread.join()
        sys.setswitchinterval(usual)
