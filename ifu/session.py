"""What every stage works with: a repository, its config, and a way to show progress."""

import os
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime
from typing import TypeVar

from msgspec.structs import replace

from ifu.config.settings import Config
from ifu.git.remote import Remote
from ifu.git.repo import Repo
from ifu.git.results import Results
from ifu.git.store import Store
from ifu.model.errors import UsageError
from ifu.model.value import Value
from ifu.system.parallel import in_parallel

Item = TypeVar("Item")
Result = TypeVar("Result")


class Session(Value, frozen=True):
    repo: Repo
    config: Config
    progress: Callable[[str], None] = lambda message: None
    # Refs that tell the two sides apart in a merge that has no record.
    fork_hint: str | None = None
    upstream_hint: str | None = None
    # Branches that the user named without `refs/heads/`, so that a tag could be meant.
    short_names: frozenset[str] = frozenset()
    # IFU branches from which `remembered` takes nothing.
    unheeded: frozenset[str] = frozenset()

    @property
    def store(self) -> Store:
        return self.repo.store

    @property
    def results(self) -> Results:
        """What earlier commands worked out today."""
        return Results(self.repo, self.today)

    def spread(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        shared: Callable[[], object] = lambda: None,
        fewest: int = 2,
    ) -> list[Result]:
        """Pure work, on several cores. Not in a partial clone, where a read may start a fetch.

        `shared` fills the caches that each worker would otherwise fill for itself. Fewer items
        than `fewest` would not repay a worker's start.
        """
        if len(items) < fewest or self.repo.promisor:
            return list(map(work, items))
        shared()
        gaps = self.store.gaps
        done = in_parallel(lambda item: (work(item), gaps), items)
        gaps.update(*(met for _, met in done))
        return [result for result, _ in done]

    def configured(self, section: str, **changes: object) -> "Session":
        """With other values in one section of the config."""
        changed = replace(getattr(self.config, section), **changes)
        return replace(self, config=replace(self.config, **{section: changed}))

    def without_headers(self) -> "Session":
        return self.configured("headers", enabled=False)

    def quiet(self) -> "Session":
        """For a trial merge, whose progress would only mislead."""
        return replace(self, progress=lambda message: None)

    @property
    def fork_remote(self) -> Remote | None:
        name = self.config.fork.remote
        return Remote(self.repo, name) if name in self.repo.remotes else None

    @property
    def today(self) -> date:
        """In UTC. SOURCE_DATE_EPOCH overrides it, as in reproducible builds."""
        epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
        if not epoch:
            return datetime.now(UTC).date()
        if not re.fullmatch(r"[0-9]{1,10}", epoch):
            raise UsageError(f"SOURCE_DATE_EPOCH is `{epoch}`.", "Give it in seconds, or unset it.")
        return datetime.fromtimestamp(int(epoch), UTC).date()
