"""Which commits a merge joins."""

from msgspec.structs import replace

from ifu.model.sides import Sides
from ifu.model.value import Value


class Plan(Value, frozen=True):
    fork: str
    upstream: str
    base: str
    target: str = ""  # the fork's branch
    source: str = ""  # upstream's ref
    chosen_base: bool = False  # ifu picked the base, because git's own would be wrong
    notes: tuple[str, ...] = ()  # what is unusual about this history
    blocked_by: str = ""  # with --until-blocked, the upstream commit that stops the rest

    def noted(self, note: str) -> "Plan":
        return replace(self, notes=(*self.notes, note))

    @property
    def commits(self) -> Sides[str]:
        return Sides(self.base, self.fork, self.upstream)

    @property
    def already_merged(self) -> str:
        """Upstream's commits are new unless this commit has them."""
        return self.base if self.chosen_base else self.fork

    @property
    def up_to_date(self) -> bool:
        return self.base == self.upstream
