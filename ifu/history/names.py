"""The names of IFU branches."""

import re
from datetime import date

# Under it, a ref for each branch that ifu has seen on the fork's remote.
PUBLISHED = "refs/ifu/published/"


def name_for(target: str, day: date) -> str:
    return f"{target}_IFU_{day:%Y%m%d}"


def target_of(branch: str) -> str | None:
    """The target that an IFU branch is named after. A day's second branch ends in `_2`."""
    named = re.fullmatch(r"(.+)_IFU_\d{8}(_\d+)?", branch)
    return named[1] if named else None
