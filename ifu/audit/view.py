"""All that a check may look at."""

from functools import cached_property

from ifu.audit.builds import Builds
from ifu.audit.merged import Merged
from ifu.audit.modules import Modules
from ifu.audit.vocabulary import Vocabulary


class View(Merged):
    """The merge, and what several checks work out from it."""

    @cached_property
    def builds(self) -> Builds:
        return Builds(self, "result")

    @cached_property
    def builds_before(self) -> Builds:
        return Builds(self, "fork")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self, self.builds_before, self.modules)

    @cached_property
    def modules(self) -> Modules:
        return Modules(self, "result")

    @cached_property
    def modules_before(self) -> Modules:
        return Modules(self, "fork")
