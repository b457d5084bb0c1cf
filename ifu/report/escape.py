"""Text from commits, paths and logs stays text wherever it is shown."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def for_terminal(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
