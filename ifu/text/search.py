"""Like the methods of `bytes`, and about ten times as fast on a whole file."""

from collections.abc import Callable

import stringzilla

holds: Callable[[bytes, bytes], bool] = stringzilla.contains
find: Callable[[bytes, bytes, int, int], int] = stringzilla.find
occurrences: Callable[[bytes, bytes], int] = stringzilla.count
