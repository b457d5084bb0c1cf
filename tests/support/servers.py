"""A real sshd on loopback, and a real Slurm of one node in a network namespace of its own."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.smoke import eventually

_PATH = f"{os.environ['PATH']}:/usr/sbin"


def program(name):
    found = shutil.which(name, path=_PATH)
    assert found, f"{name} is missing. Run scripts/install-services."
    return found


def isolated(*command):
    """The command, with no network but its own loopback."""
    ip = program("ip")
    # Slurm's name lookups ask for a configured address, and 127.0.0.1 does not count as one.
    setup = f'{ip} link set lo up && {ip} address add 127.0.0.2/8 dev lo && exec "$@"'
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return ["unshare", *as_root, "--net", "sh", "-c", setup, "sh", *map(str, command)]


class Sshd:
    def __init__(self, folder):
        self._folder = folder
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self._port = free.getsockname()[1]
        for key in ("host", "user"):
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(keygen, check=True)
        host_key = (folder / "host.pub").read_text()
        (folder / "known").write_text(f"[127.0.0.1]:{self._port} {host_key}")
        (folder / "config").write_text(
            f"ListenAddress 127.0.0.1:{self._port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPasswordAuthentication no\n"
            f"KexAlgorithms curve25519-sha256\nSetEnv HOME={folder}\n"
        )
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)

    def runner(self, **more):
        options = ["-F", os.devnull, "-p", str(self._port), "-i", f"{self._folder}/user"]
        options += ["-o", f"UserKnownHostsFile={self._folder}/known", "-o", "IdentityAgent=none"]
        host = f"{getpass.getuser()}@127.0.0.1"
        return {"type": "ssh", "host": host, "ssh_options": options, **more}

    def start(self):
        command = [program("sshd"), "-D", "-f", self._folder / "config", "-E", self._folder / "log"]
        self._process = subprocess.Popen(command)
        eventually(self._listens)

    def _listens(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def stop(self):
        self._process.terminate()
        self._process.wait()


class Slurm:
    """`bin` holds Slurm's commands, each entering the namespace. Slurm needs root."""

    def __init__(self):
        # A socket's path must be short, and munge wants every folder above it to be readable.
        self.folder = folder = Path(tempfile.mkdtemp(prefix="slurm-"))
        folder.chmod(0o755)
        self.bin = folder / "bin"
        self._processes = []
        for name in ("bin", "state", "spool"):
            (folder / name).mkdir()
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "key").chmod(0o600)
        (folder / "gres.conf").write_text("NodeName=node Name=gpu Type=mi300 File=/dev/null\n")
        (folder / "slurm.conf").write_text(f"""\
ClusterName=test
SlurmctldHost={socket.gethostname().partition(".")[0]}(127.0.0.1)
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=node NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000 Gres=gpu:mi300:1
PartitionName=cpu Nodes=node Default=YES
PartitionName=mi300 Nodes=node MaxTime=1:30:00
PartitionName=urgent Nodes=node PriorityTier=2
PartitionName=closed Nodes=node State=DOWN
""")

    def start(self):
        folder = self.folder
        files = [f"--{name}-file={folder / name}" for name in ("key", "pid", "seed")]
        self._spawn(isolated(program("munged"), "-F", "-f", f"--socket={folder}/munge", *files))
        eventually((folder / "munge").exists)
        enter = ["nsenter", f"--net=/proc/{self._processes[0].pid}/ns/net"]
        enter += ["env", f"SLURM_CONF={folder}/slurm.conf"]
        for name in ("sbatch", "squeue", "scancel", "sinfo"):
            wrapper = self.bin / name
            wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*enter, program(name)])} "$@"\n')
            wrapper.chmod(0o755)
        self._spawn([*enter, program("slurmctld"), "-D"])
        self._spawn([*enter, program("slurmd"), "-D", "-N", "node"])
        eventually(self._is_up)

    def _spawn(self, command):
        with open(self.folder / "log", "a") as log:
            self._processes.append(subprocess.Popen(command, stdout=log, stderr=log))

    def _is_up(self):
        assert all(p.poll() is None for p in self._processes), (self.folder / "log").read_text()
        return self.ask("sinfo", "-h", "-p", "cpu", "-o", "%t") == "idle"

    def ask(self, name, *args):
        done = subprocess.run([self.bin / name, *args], capture_output=True, text=True)
        return done.stdout.strip()

    def stop(self):
        for process in reversed(self._processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.folder)
