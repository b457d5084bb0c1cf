"""Every strategy, by its name in rules and by what it works on."""

from collections.abc import Callable, Sequence

from ifu.resolve.context import Answer, File, Site, Whole
from ifu.resolve.drafts import Draft
from ifu.resolve.strategies import (
    already_upstream,
    follow_move,
    header,
    keep_guards,
    newest_pin,
    outside,
    remembered,
    take,
)
from ifu.resolve.strategies.leftovers import NARROW

ON_HUNK: dict[str, Callable[[Site], Answer]] = NARROW | {
    "already-upstream": already_upstream.on_hunk,
    "follow-move": follow_move.on_hunk,
    "remembered": remembered.on_hunk,
    "take-fork": take.fork_hunk,
    "take-upstream": take.upstream_hunk,
    "keep-both": take.both_hunks,
}

# These give drafts of the whole file, best first, or the reason for declining.
ON_FILE: dict[str, Callable[[File], Sequence[Draft] | str]] = {
    "keep-guards": keep_guards.on_file,
    "reformat": outside.reformat,
    "regenerate": outside.regenerate,
    "command": outside.command,
}

ON_PATH: dict[str, Callable[[Whole], Answer]] = {
    "header": header.on_path,
    "already-upstream": already_upstream.on_path,
    "follow-move": follow_move.on_path,
    "newest-pin": newest_pin.on_path,
    "take-fork": take.fork_path,
    "take-upstream": take.upstream_path,
    "keep-deleted": take.keep_deleted,
}
