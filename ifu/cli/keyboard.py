"""Single keys from the terminal. `click.getchar` drops keys that are typed between two calls."""

import os
import re
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

# Ctrl-C, Ctrl-D and a closed terminal count too.
QUIT_KEYS = ("q", "\x03", "\x04", "")
_KEY = re.compile(r"\x1b[\[O][\d;]*[A-Za-z~]|.", re.DOTALL)


class Keyboard:
    def __enter__(self) -> "Keyboard":
        self._terminal = sys.stdin.fileno()
        self._normal = termios.tcgetattr(self._terminal)
        self._waiting: list[str] = []
        tty.setcbreak(self._terminal, termios.TCSANOW)
        # Ctrl-C becomes a key, so that it takes effect between answers and never within one.
        mode = termios.tcgetattr(self._terminal)
        mode[tty.LFLAG] &= ~termios.ISIG
        termios.tcsetattr(self._terminal, termios.TCSANOW, mode)
        return self

    def __exit__(self, *_: object) -> None:
        termios.tcsetattr(self._terminal, termios.TCSANOW, self._normal)

    def read(self) -> str:
        """Enter is a carriage return, and a closed terminal an empty string."""
        try:
            if not self._waiting:
                self._waiting = _KEY.findall(os.read(self._terminal, 64).decode(errors="replace"))
        except OSError:
            return ""
        return self._waiting.pop(0).replace("\n", "\r") if self._waiting else ""

    @contextmanager
    def released(self) -> Iterator[None]:
        """For another program, such as an editor."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()
