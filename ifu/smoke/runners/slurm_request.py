"""What to ask Slurm for. By itself it gives a job one core, and lets it wait for ever."""

import re
from math import ceil

from ifu.config.smoke import RunnerSettings
from ifu.model.value import Value

# sinfo's columns: the partition, its longest time, and a node's cores and megabytes.
PARTITION_FORMAT = "%P %l %c %m"
_USUAL_CORES = 16
# A cluster that does not manage memory lists a token amount.
_LEAST_MEGABYTES = 1024


class Partition(Value, frozen=True):
    minutes: int | None
    cores: int  # of its smallest node
    megabytes: int


def read_partition(listing: str, named: str) -> Partition | None:
    """From sinfo's lines. `named` may list several; the default partition has a star."""
    rows = re.findall(r"(?m)^(\S+?)(\*?) (\S+) (\d+)\+? (\d+)\+?$", listing)
    rows = [row for row in rows if (row[0] in named.split(",") if named else row[1])]
    if not rows:
        return None
    limits = [_minutes(row[2]) for row in rows if row[2][0].isdigit()]
    cores, megabytes = (min(int(row[at]) for row in rows) for at in (3, 4))
    return Partition(min(limits, default=None), cores, megabytes)


def _minutes(limit: str) -> int:
    """Slurm writes [days-][hours:]minutes:seconds."""
    days, _, clock = limit.rpartition("-")
    hours, minutes, _ = ["0", *clock.split(":")][-3:]
    return (int(days or 0) * 24 + int(hours)) * 60 + int(minutes)


def requests(settings: RunnerSettings, partition: Partition | None, seconds: int) -> list[str]:
    """sbatch's options. The user's own come last, and one that would clash is left out."""

    def is_given(pattern: str) -> bool:
        return any(re.match(pattern, option) for option in settings.sbatch_options)

    minutes = ceil(min(seconds, settings.time_limit or seconds) / 60)
    cores, memory = settings.cpus, settings.memory
    if partition:
        minutes = min(minutes, partition.minutes or minutes)
        cores = cores or min(_USUAL_CORES, partition.cores)
        # Less a little, which a cluster may keep for its daemons.
        share = partition.megabytes * min(cores, partition.cores) // partition.cores * 9 // 10
        memory = memory or (f"{share}M" if share >= _LEAST_MEGABYTES else "")
    wanted = {
        "time": minutes,
        "nodes": 1,
        "partition": settings.partition,
        "gres": settings.gres,
        "cpus-per-task": None if is_given("-c|--cpus-per-|--exclusive$") else cores,
        "mem": None if is_given("--mem(=|$|-per-)") else memory,
    }
    own = [f"--{name}={value}" for name, value in wanted.items() if value]
    return [*own, *settings.sbatch_options]
