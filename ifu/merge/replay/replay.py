"""Redo the fork's past upstream merges with today's rules."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ifu.config.withheld import withheld_test
from ifu.git.log import walk
from ifu.git.store import Store
from ifu.history.past_merges import MergeStep, upstream_merges
from ifu.history.planning.upstream import upstream_commit
from ifu.history.records import read_records
from ifu.history.reviews import unreviewed_since
from ifu.merge.attributes import MergeAttributes
from ifu.merge.combine import find_conflicts
from ifu.merge.decide import decide
from ifu.merge.replay.score import (
    DraftedMerge,
    ReplayedConflict,
    model_verdict,
    score_file,
    score_path,
)
from ifu.merge.withhold import Withholding
from ifu.model.errors import IfuError, UsageError
from ifu.model.objects import MAX_FILE_BYTES
from ifu.model.plan import Plan
from ifu.model.value import Value
from ifu.session import Session
from ifu.text.markers import holds_markers
from ifu.text.phrases import short


class Replay(Value, frozen=True):
    merges: int
    outcomes: tuple[ReplayedConflict, ...]
    notes: tuple[str, ...]


def replay(
    session: Session,
    fork: str | None,
    upstream: str | None,
    last: int,
    draft: Callable[[Plan], DraftedMerge] = lambda plan: DraftedMerge(),
) -> Replay:
    """The newest `last` merges. Each is decided from its two parents and their ancestors alone."""
    repo = session.repo
    branch = session.config.fork.branch
    configured = (f"refs/heads/{branch}", f"refs/remotes/{session.config.fork.remote}/{branch}")
    tip = repo.commit(fork or next(filter(repo.find, configured if branch else ()), "HEAD"))
    if upstream:
        upstream = repo.find(upstream) or upstream_commit(session, branch, upstream)[0]
    steps = upstream_merges(session, tip, upstream)[:last]
    if not steps:
        raise UsageError(
            "The fork has no past merge of upstream to replay.",
            "Check --fork and --upstream. A squashed or rebased merge cannot be replayed.",
        )
    outcomes: list[ReplayedConflict] = []
    notes: list[str] = []
    for number, step in enumerate(steps, 1):
        records = read_records(session.store.message(step.commit))
        if any("accept-proposals" in record.options for record in records):
            notes.append(f"{short(step.commit)} was skipped: it holds ifu's guesses, not answers.")
            continue
        session.progress(f"Replaying {short(step.commit)} ({number} of {len(steps)})")
        try:
            outcomes += _redo(session, step, tip, notes, draft)
        except IfuError as error:
            notes.append(f"{short(step.commit)} was skipped: {error.cause}")
    return Replay(len(steps), tuple(outcomes), tuple(dict.fromkeys(notes)))


def _redo(
    session: Session,
    step: MergeStep,
    tip: str,
    notes: list[str],
    draft: Callable[[Plan], DraftedMerge],
) -> Iterator[ReplayedConflict]:
    # With no target there is no earlier attempt to remember, which could hold the answers.
    store, plan = session.store, replace(step.plan, target="")
    covers = withheld_test(session.config)
    attributes = MergeAttributes(store, plan, covers)
    tree, found = find_conflicts(store, plan, Withholding(store, plan, covers), attributes)
    notes += attributes.notes(tree, {file.path for file in found.texts})
    texts = [file for file in found.texts if max(map(len, file.sides)) <= MAX_FILE_BYTES]
    paths, quiet = found.paths, replace(session, progress=lambda message: None)
    decisions = decide(quiet, plan, tree, replace(found, texts=texts), accept_proposals=False)
    notes += decisions.notes
    answers, finished = _committed(store, step, tip, [file.path for file in texts])
    left = [each for record in read_records(store.message(step.commit)) for each in record.left]
    waiting = unreviewed_since(store, step.commit, tip) if left else ()
    if unsigned := {each.path for each in waiting if each.id in left}:
        notes.append(
            f"In {short(step.commit)}, files with a model's unreviewed answers were skipped."
        )
    drafted = draft(plan)
    for file, decided in zip(texts, decisions.files, strict=True):
        if (answer := answers.get(file.path)) is not None and file.path not in unsigned:
            own = store.file(drafted.tree, file.path) or b"" if file.path in drafted.asked else None
            yield from score_file(step.commit, file.path, decided, answer, own)
    for whole, decision in zip(paths, decisions.paths, strict=True):
        outcome = score_path(step.commit, whole, decision, lambda path: store.entry(finished, path))
        if whole.path in drafted.asked and outcome.verdict == "left":
            places = (whole.path, *whole.as_fork, *whole.as_upstream)
            ours, theirs = (
                [(entry := store.entry(each, path)) and entry.mode for path in places]
                for each in (drafted.tree, finished)
            )
            verdict = model_verdict(whole.path not in drafted.unsettled, ours == theirs)
            outcome = replace(outcome, model=verdict)
        if whole.path not in unsigned:
            yield outcome


def _committed(
    store: Store, step: MergeStep, tip: str, paths: list[str]
) -> tuple[dict[str, bytes | None], str]:
    """Each file as people left it, and the commit that holds their other answers.

    Where the merge was committed with markers, that is the file's first version without them.
    """
    store.prefetch(store.entry(step.commit, path) for path in paths)
    answers = {path: store.file(step.commit, path) for path in paths}
    marked = {path for path, data in answers.items() if data and holds_markers(data)}
    later = ("--ancestry-path", "--topo-order", "--reverse", f"{step.commit}..{tip}")
    for commit in walk(store, *later, changes=True, paths=sorted(marked)) if marked else ():
        for path in marked & {change.path for change in commit.changes}:
            answers[path] = store.file(commit.sha, path)
            if not holds_markers(answers[path] or b""):
                marked.remove(path)
    finished = step.commit
    waiting = set(step.record.left) if step.record else set()
    for commit in walk(store, *later) if waiting else ():
        settled = {i for r in read_records(store.message(commit.sha)) for i, _ in r.settled}
        finished = commit.sha if waiting & settled else finished
        waiting -= settled
    return answers, finished
