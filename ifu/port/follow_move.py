"""Make the fork's edits at the new place of the code that they belong to."""

from collections.abc import Sequence

from ifu.model.fixes import Remedy
from ifu.port.edits import line_edits
from ifu.resolve.methods.carry import Carried


def follow_move(origin: str, carried: Sequence[Carried]) -> Remedy | None:
    """All of `carried` go to one file. `origin` is the file in which the fork made them."""
    fitting = [each for each in carried if each.lines is not None]
    if not fitting:
        return None
    file = fitting[0].to
    doubt = max(each.doubt for each in fitting)
    if len(fitting) < len(carried):
        doubt = "Some of the fork's edits clash with upstream's, and are left out."
    where = "here" if origin == file.path else f"here from {origin}"
    edits = line_edits(file.path, file.data, b"\n".join(file.edited(fitting)))
    return Remedy("follow-move", f"The fork's edit follows its code {where}.", edits, doubt)
