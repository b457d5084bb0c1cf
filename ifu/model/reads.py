"""Note what a piece of work reads, so that its result can be kept until one of those changes."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_noted: ContextVar[set[Hashable] | None] = ContextVar("noted", default=None)


class Reads:
    """Several reads as one. A cached result passes its own on in one step, however many."""

    __slots__ = ("parts",)

    def __init__(self, parts: Iterable[Hashable]) -> None:
        self.parts = tuple(parts)


class Outcome(Reads):
    """Reads that matter only through the answer that they led to, which can be asked for again."""

    __slots__ = ("answer", "question")

    def __init__(
        self, parts: Iterable[Hashable], question: tuple[str, ...], answer: bool | None
    ) -> None:
        super().__init__(parts)
        self.question, self.answer = question, answer


def note(read: Hashable) -> None:
    """`read` is any value that names what was read, a `Reads`, or None for nothing."""
    if read is not None and (noted := _noted.get()) is not None:
        noted.add(read)


def with_reads(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> tuple[T, Hashable]:
    """The result, and what was read for it. The work that called this is not told."""
    noted: set[Hashable] = set()
    outer = _noted.set(noted)
    try:
        result = work(*args, **kwargs)
    finally:
        _noted.reset(outer)
    return result, Reads(noted) if len(noted) > 1 else next(iter(noted), None)


def each_read(*reads: Hashable) -> Iterator[Hashable]:
    """Each once, and each `Reads` after its parts."""
    seen: set[Hashable] = {None}
    # Not by recursion, since results that are kept through many changes nest ever deeper.
    open_reads: list[tuple[Reads | None, Iterator[Hashable]]] = [(None, iter(reads))]
    while open_reads:
        for read in open_reads[-1][1]:
            if read not in seen:
                seen.add(read)
                if isinstance(read, Reads):
                    open_reads.append((read, iter(read.parts)))
                    break
                yield read
        else:
            if finished := open_reads.pop()[0]:
                yield finished
