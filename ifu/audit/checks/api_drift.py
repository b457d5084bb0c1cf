"""Upstream removed, renamed, moved or re-signed something that the fork's own code relies on."""

from collections.abc import Iterator

from ifu.audit.drift_c import c_drift
from ifu.audit.drift_python import python_drift
from ifu.audit.model import Hit
from ifu.audit.view import View


def check(merged: View) -> Iterator[Hit]:
    yield from c_drift(merged)
    yield from python_drift(merged)
