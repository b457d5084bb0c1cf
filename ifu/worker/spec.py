"""What ifu asks of the worker, and the names of the files that they share."""

from __future__ import annotations

from typing import TypedDict

BUNDLE = "job.pyz"
SOURCE = "source"
SCRATCH = "scratch"
# An `isolation.Protected`, as JSON. It is no part of the job, which any later ifu may collect.
PROTECTED = "protected.json"
# All that the worker has to say, one JSON object a line.
EVENTS = "events.jsonl"

# Time for a step's checks, its image and its files, beside its own limit.
_STEP_OVERHEAD = 600

C_SUFFIXES = (".cu", ".cuh", ".hip", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inl")


class StepSpec(TypedDict):
    name: str
    run: str
    timeout: int
    retries: int
    requires: str
    needs: list[str]
    gpu: bool
    image: str
    env: dict[str, str]
    junit: str
    send_written: bool


class _Isolation(TypedDict, total=False):
    """Optional, so that the saved state of a job without them still opens."""

    isolate: bool
    writable: list[str]


class JobSpec(_Isolation):
    arch: str
    device_check: str
    engine: str
    engine_options: list[str]
    steps: list[StepSpec]


def longest_seconds(job: JobSpec) -> int:
    """The longest that the job can take once it has started."""
    return sum(step["timeout"] * (step["retries"] + 1) + _STEP_OVERHEAD for step in job["steps"])
