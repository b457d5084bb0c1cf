"""An error that a tool printed, and its signature."""

import hashlib
import re
from typing import Literal, NamedTuple

from ifu.model.value import Value, encode
from ifu.text.phrases import place

ProblemKind = Literal["compiler", "linker", "cmake", "python", "test", "hipify", "other"]

# What differs between two sightings of one failure, in the order in which it is removed.
_INCIDENTAL = re.compile(
    r"""(?<![\w.])/(?:var/|private/|dev/)?(?:tmp|folders|shm|scratch)/[^\s'"`:,)]*
      | (?<![\w.])/(?:[^\s'"`:,/()]+/)+
      | \btmp[\w-]{6,}
      | \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?(?=\s+(?:\d|[A-Z][a-z]{2}\s+\d))
      | \b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\s+\d+
      | \b0x[0-9a-fA-F]+
      | \bgfx[0-9a-f]{3,}(?::\w+[+-])*
      | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
      | \b(?:(?=[a-f]*\d)[0-9a-f]{6,}|[0-9a-f]{12,})\b
      | (?<![A-Za-z_\d])[-+]?\d(?:[\d.:T-]|e[-+]?\d)*(?:\s?(?:[mun]?s|Z)\b)?""",
    re.VERBOSE,
)


class Frame(NamedTuple):
    path: str
    line: int
    what: str = ""

    def __str__(self) -> str:
        where = place(self.path, self.line)
        return f"{where}: {self.what}" if self.what else where


class Problem(Value, frozen=True):
    kind: ProblemKind
    message: str
    frames: tuple[Frame, ...] = ()  # the error's own place, then what led there
    test: str = ""
    place: Frame | None = None  # the first frame in the repository, once frames are mapped

    @property
    def headline(self) -> str:
        return f"{self.test}: {self.message}" if self.test else self.message

    def signature(self, step: str) -> str:
        """It ignores addresses, times, temporary paths, line numbers and the architecture."""
        message = " ".join(_INCIDENTAL.sub("", self.message).split())
        test = re.sub(r"\bgfx[0-9a-f]{3,}|0x[0-9a-f]+", "", self.test)
        where = self.place.path if self.place else step
        return hashlib.sha256(encode(f"{where}\0{test}\0{message}")).hexdigest()[:12]
