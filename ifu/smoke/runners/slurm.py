"""The `slurm` runner. The job's folder must be on a file system that the nodes share."""

import shlex
import time
from math import ceil

from ifu.config.smoke import RunnerSettings
from ifu.model.errors import IfuError
from ifu.model.value import decode
from ifu.smoke.jobs import Job
from ifu.smoke.runners.base import CheckOut, Poll, Ticket, Unreachable, pause
from ifu.smoke.runners.machine import Machine
from ifu.worker.spec import BUNDLE, EVENTS

_WAITING = ("PENDING", "CONFIGURING")
_BROKEN = ("FAILED", "TIMEOUT", "PREEMPTED", "OUT_OF_MEMORY", "DEADLINE", "NODE_FAIL", "BOOT_FAIL")
_OUTPUT = "slurm.log"
_NO_CONTROLLER = ("Unable to contact slurm controller", "Socket timed out")
_STOP_SECONDS = 60


class SlurmRunner:
    def __init__(self, settings: RunnerSettings, check_out: CheckOut) -> None:
        self._settings = settings
        self._machine = Machine(settings, check_out)

    def start(self, job: Job, name: str) -> str:
        settings = self._settings
        self._machine.place(job, name)
        options = [f"--time={ceil(job.seconds / 60)}", "--nodes=1"]
        options += [f"--partition={settings.partition}"] if settings.partition else []
        options += [f"--gres={settings.gres}"] if settings.gres else []
        options += [*settings.sbatch_options, "--parsable", "--no-requeue"]
        options += [f"--job-name={name}", f"--output={_OUTPUT}"]
        options += [f"--wrap=exec {shlex.join([settings.python, '-IS', BUNDLE, 'run'])}"]
        folder = shlex.quote(self._machine.folder(name))
        handle, _ = self._ask(
            f"cd {folder} && id=$(sbatch {shlex.join(options)}) && printf '\\nifu-job %s\\n' $id"
        )
        return handle

    def poll(self, ticket: Ticket, offset: int, patient: bool) -> Poll:
        time.sleep(pause(time.time() - ticket.since, 30) * patient)
        folder = shlex.quote(self._machine.folder(ticket.name))
        answer, events = self._ask(
            f"state=$({_queue(ticket)} --states=all) && "
            f"printf '\\nifu-job %s\\n' \"$state\" && "
            f"{{ tail -c +{offset + 1} {folder}/{EVENTS} 2>/dev/null || true; }}"
        )
        state, _, reason = answer.partition(" ")
        if state in _WAITING:
            return Poll("queued", note=f"Slurm job {ticket.handle} is waiting: {reason}")
        if state == "CANCELLED":
            return Poll("cancelled", events, f"Slurm job {ticket.handle} was cancelled.")
        if state not in ("", "COMPLETED", *_BROKEN):
            return Poll("running", events)
        output = self._machine.run(f"tail -n 3 {folder}/{_OUTPUT} 2>/dev/null || true")
        return Poll("ended", events, f"{state} {decode(output)}".strip())

    def stop(self, job: Job, ticket: Ticket) -> None:
        # By name, because a job's id is lost if the connection drops during sbatch.
        self._ask(
            f"scancel --name={ticket.name} && for _ in $(seq {_STOP_SECONDS * 5}); do "
            f'[ -n "$({_queue(ticket)})" ] || break; sleep 0.2; done && '
            "printf '\\nifu-job ended\\n'"
        )
        self._machine.remove(ticket.name)

    def _ask(self, script: str) -> tuple[str, bytes]:
        try:
            return self._machine.ask(script)
        except IfuError as error:
            if any(words in error.cause for words in _NO_CONTROLLER):
                raise Unreachable(error.cause) from None
            raise


def _queue(ticket: Ticket) -> str:
    """It prints nothing once the job has ended. sacct would need accounting."""
    return f"squeue --all --noheader --name={ticket.name} --format='%T %r'"
