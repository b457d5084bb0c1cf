"""The `slurm` runner. The job's folder must be on a file system that the nodes share."""

import re
import shlex
import time
from math import ceil

from ifu.config.smoke import RunnerSettings
from ifu.model.errors import IfuError
from ifu.model.value import Value, decode
from ifu.smoke.jobs import Job
from ifu.smoke.runners.base import CheckOut, Poll, Ticket, Unreachable, pause
from ifu.smoke.runners.machine import Machine, telling
from ifu.worker.spec import BUNDLE, EVENTS

_WAITING = ("PENDING", "CONFIGURING")
_BROKEN = ("FAILED", "TIMEOUT", "PREEMPTED", "OUT_OF_MEMORY", "DEADLINE", "NODE_FAIL", "BOOT_FAIL")
_TOO_LONG = re.compile("PartitionTimeLimit|MaxWallDurationPerJob")
_OUTPUT = "slurm.log"
_NO_CONTROLLER = ("Unable to contact slurm controller", "Socket timed out")
_STOP_SECONDS = 60
# sinfo's columns: the partition, its longest time, and a node's cores and megabytes.
PARTITION_FORMAT = "%P %l %c %m"
_USUAL_CORES = 16
# A cluster that does not manage memory lists a token amount.
_LEAST_MEGABYTES = 1024


class Partition(Value, frozen=True):
    minutes: int | None
    cores: int  # of its smallest node
    megabytes: int


class SlurmRunner:
    def __init__(self, settings: RunnerSettings, check_out: CheckOut) -> None:
        self._settings = settings
        self._machine = Machine(settings, check_out)

    def requests(self, job: Job) -> list[str]:
        listing = self._ask(
            f"list=$(sinfo --all --noheader --exact --format='{PARTITION_FORMAT}') && "
            f'{telling("listed")} && echo "$list"'
        )[1]
        partition = read_partition(decode(listing), _partition_named(self._settings))
        return requests(self._settings, partition, job.seconds)

    def start(self, job: Job, name: str) -> str:
        settings = self._settings
        # ifu starts a preempted job again itself, since the worker deletes its checkout.
        options = [*self.requests(job), "--parsable", "--no-requeue"]
        self._machine.place(job, name)
        options += [f"--job-name={name}", f"--output={_OUTPUT}"]
        options += [f"--wrap=exec {shlex.join([settings.python, '-IS', BUNDLE, 'run'])}"]
        folder = shlex.quote(self._machine.folder(name))
        handle, _ = self._ask(
            f"cd {folder} && id=$(sbatch {shlex.join(options)}) && {telling('$id')}"
        )
        return handle

    def poll(self, ticket: Ticket, offset: int, patient: bool) -> Poll:
        time.sleep(pause(time.time() - ticket.since, 30) if patient else 0)
        folder = shlex.quote(self._machine.folder(ticket.name))
        told = telling('"$state"')
        answer, events = self._ask(
            f"state=$({_queue(ticket)} --states=all) && {told} && "
            f"{{ tail -c +{offset + 1} {folder}/{EVENTS} 2>/dev/null || true; }}"
        )
        state, _, reason = answer.partition(" ")
        job = f"Slurm job {ticket.handle}"
        if state in _WAITING and _TOO_LONG.search(reason):
            note = f"{job} asks for more time than it may have ({reason}). Lower `time_limit`."
            return Poll("cancelled", note=note)
        if state in _WAITING:
            return Poll("queued", note=f"{job} is waiting: {reason}")
        if state not in ("", "COMPLETED", "CANCELLED", *_BROKEN):
            return Poll("running", events)
        # Slurm forgets a job minutes after its end, but says in the log why it ended it.
        output = self._machine.run(f"tail -n 3 {folder}/{_OUTPUT} 2>/dev/null || true")
        ending = f"{state} {decode(output)}".strip()
        if "PREEMPT" in ending:
            return Poll("preempted", events, f"{job} was preempted.")
        if state == "TIMEOUT" or "DUE TO TIME LIMIT" in ending:
            return Poll("cancelled", events, f"{job} used all the time that its partition grants.")
        if "CANCELLED" in ending and "DUE TO" not in ending:
            return Poll("cancelled", events, f"{job} was cancelled.")
        return Poll("ended", events, ending)

    def halt(self, ticket: Ticket) -> None:
        self._machine.run(f"scancel --name={ticket.name}")

    def stop(self, job: Job, ticket: Ticket) -> None:
        # By name, because a job's id is lost if the connection drops during sbatch.
        self._ask(
            f"scancel --name={ticket.name} && for _ in $(seq {_STOP_SECONDS * 5}); do "
            f'[ -n "$({_queue(ticket)})" ] || break; sleep 0.2; done && {telling("ended")}'
        )
        self._machine.remove(ticket.name)

    def _ask(self, script: str) -> tuple[str, bytes]:
        try:
            return self._machine.ask(script)
        except IfuError as error:
            if any(words in error.cause for words in _NO_CONTROLLER):
                raise Unreachable(error.cause) from None
            raise


def _partition_named(settings: RunnerSettings) -> str:
    given = re.findall(r"(?:^| )(?:-p ?|--partition[= ])(\S+)", " ".join(settings.sbatch_options))
    return given[-1] if given else settings.partition


def _queue(ticket: Ticket) -> str:
    """A command that prints the job's state until it ends. sacct would need accounting."""
    return f"squeue --all --noheader --name={ticket.name} --format='%T %r'"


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
