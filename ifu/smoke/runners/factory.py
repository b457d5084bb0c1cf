"""Give each type of runner what it needs of the repository and the forge."""

import json
from contextlib import ExitStack, closing
from pathlib import Path

from ifu.config.smoke import RunnerSettings
from ifu.forge.actions import Workflow
from ifu.forge.address import forge_address
from ifu.forge.http import Api
from ifu.git.checkout import Submodules, check_out
from ifu.history.planning.plan import fork_remote
from ifu.merge.protection import protected
from ifu.model.errors import UsageError
from ifu.model.plan import Plan
from ifu.session import Session
from ifu.smoke.jobs import Job
from ifu.smoke.runners.actions import ActionsRunner
from ifu.smoke.runners.base import Runner
from ifu.smoke.runners.direct import DirectRunner
from ifu.smoke.runners.slurm import SlurmRunner
from ifu.worker.spec import PROTECTED, SOURCE


class Runners:
    def __init__(self, session: Session, plan: Plan, stack: ExitStack) -> None:
        self._session, self._plan, self._stack = session, plan, stack

    def make(self, settings: RunnerSettings) -> Runner:
        if settings.type == "actions":
            return self._actions(settings)
        if settings.type == "slurm":
            return SlurmRunner(settings, self._check_out)
        return DirectRunner(settings, self._check_out)

    def _actions(self, settings: RunnerSettings) -> Runner:
        session = self._session
        address = forge_address(session)
        if address.forge != "github":
            raise UsageError("The actions runner needs GitHub.", "Use an ssh or a slurm runner.")
        api = self._stack.enter_context(closing(Api(address, session.progress)))
        branch = self._plan.target or session.config.fork.branch
        return ActionsRunner(Workflow(api, settings.workflow), fork_remote(session), branch)

    def protect(self, job_folder: Path) -> None:
        (job_folder / PROTECTED).write_text(json.dumps(protected(self._session.repo)))

    def _check_out(self, job: Job, job_folder: Path) -> None:
        session, repo = self._session, self._session.repo
        self.protect(job_folder)
        folder = job_folder / SOURCE
        check_out(repo, job.commit, folder)
        if job.submodules:
            url = repo.remotes.get(session.config.fork.remote, str(repo.work_tree or repo.git_dir))
            Submodules(repo, session.progress).check_out(repo, job.commit, folder, url)
