"""Run every conflict through the rules."""

import gc

from msgspec.structs import replace

from ifu.config.rules import Rule, rule_for
from ifu.config.settings import bare_config
from ifu.history.profiles import profile_of
from ifu.merge.candidates import audit_candidates
from ifu.merge.evidence.commands import RuleCommands
from ifu.merge.evidence.history import GitHistory
from ifu.model.conflicts import (
    DecidedFile,
    DecidedHunk,
    Decision,
    Decisions,
    PathConflict,
    TextConflict,
)
from ifu.model.plan import Plan
from ifu.resolve.applying import Patching, accepted, map_decisions
from ifu.resolve.assemble import Ids, assemble
from ifu.resolve.classify import Classified
from ifu.resolve.context import PathSite, RuleContext
from ifu.resolve.registry import STRATEGIES
from ifu.resolve.settle_file import settle_file
from ifu.resolve.settle_path import settle_path
from ifu.session import Session
from ifu.syntax.languages import language_of
from ifu.system.disk_cache import fingerprint

# Fewer leave too little garbage to repay a search for it.
_MANY_CONFLICTS = 20


def decide(
    session: Session,
    plan: Plan,
    tree: str,
    found: Classified,
    accept_proposals: bool,
) -> Decisions:
    """`tree` is git's merge. Read the conflicted files from `found`, not from it."""
    texts, paths = [file for file in found.texts if file.path not in found.refusals], found.paths
    config, store, profile = session.config, session.store, profile_of(session, plan)
    history = GitHistory(session, plan, tree, texts, paths)
    commands = RuleCommands(session, plan, tree, texts)

    def context_of(path: str) -> RuleContext:
        rule = rule_for(config.rules, path)
        return RuleContext(rule, STRATEGIES, profile, history, commands)

    def settled(conflict: TextConflict) -> DecidedFile:
        return settle_file(conflict, context_of(conflict.path))

    def final(decisions: Decisions) -> Decisions:
        return map_decisions(decisions, accepted) if accept_proposals else decisions

    def runs(file: TextConflict, *kinds: str) -> bool:
        return any(strategy.runs in kinds for strategy in context_of(file.path).named)

    def answer(conflict: TextConflict | PathConflict) -> DecidedFile | Decision:
        if isinstance(conflict, TextConflict):
            return settled(conflict)
        return settle_path(PathSite(conflict, context_of(conflict.path)))

    merge = fingerprint(plan.commits, plan.chosen_base, tree, bare_config(config))

    def key(conflict: TextConflict | PathConflict) -> object:
        """What a decision depends on beyond the merge: its rule, other branches and a formatter."""
        path = conflict.path
        common = (
            "decision",
            merge,
            replace(context_of(path).rule, origin=""),
            history.attempted(path),
        )
        if isinstance(conflict, PathConflict):
            return common, conflict
        return common, path, runs(conflict, "formatter") and commands.reformatted(path)

    def answers_to(due: list[TextConflict | PathConflict]) -> list[DecidedFile | Decision]:
        answers = session.spread(answer, due, history.read_history)
        if len(due) > _MANY_CONFLICTS:
            gc.collect()  # ifu seldom collects cycles, and the audit needs the room
        return answers

    # Commands run here, once. What is left is pure, and can be shared out.
    for file in texts:
        if runs(file, "formatter"):
            commands.reformatted(file.path)
    pure = [file for file in texts if not runs(file, "generator", "resolver")]
    work = _in_working_order(pure, paths)
    known = session.results.each(work, key, DecidedFile | Decision, answers_to)
    results = [
        (each, _credited(result, context_of(each.path).rule))
        for each, result in zip(work, known, strict=True)
    ]
    # One path can have several conflicts.
    by_identity = {id(each): result for each, result in results if isinstance(result, Decision)}
    on_paths = tuple(by_identity[id(each)] for each in paths)
    decided = {each.path: result for each, result in results if isinstance(result, tuple)}
    # A generated file is rebuilt from the others, so they come first.
    generated = [file for file in texts if runs(file, "generator")]
    decided |= {
        f.path: settled(f) for f in texts if runs(f, "resolver") and not runs(f, "generator")
    }
    if generated:
        sources = [file for file in texts if file.path in decided]
        answers = final(Decisions(tuple(decided[file.path] for file in sources), ())).files
        merged = {f.path: assemble(f, d, Ids())[0] for f, d in zip(sources, answers, strict=True)}
        commands.tree = store.write_files(tree, merged)
        decided |= {file.path: settled(file) for file in generated}
    files = tuple(
        decided[file.path] if file.path in decided else _left_open(file, found.refusals[file.path])
        for file in found.texts
    )
    if accept_proposals:
        by_path = {each.path: file for each, file in zip(found.texts, files, strict=True)}
        files = tuple(audit_candidates(session, plan, tree, by_path).values())
    decisions = final(Decisions(files, on_paths, tuple(commands.notes)))
    in_files = zip(found.texts, decisions.files, strict=True)
    patching = Patching(in_files, lambda path: store.file(tree, path), profile.guards)
    return map_decisions(decisions, patching.checked)


def _credited(result: DecidedFile | Decision, rule: Rule) -> DecidedFile | Decision:
    """The rule may have moved in the config since the result was cached."""
    if isinstance(result, Decision):
        return replace(result, rule=result.rule and rule.origin)
    decisions = Decisions((result,), ())
    return map_decisions(decisions, lambda d: replace(d, rule=d.rule and rule.origin)).files[0]


def _in_working_order(
    texts: list[TextConflict], paths: list[PathConflict]
) -> list[TextConflict | PathConflict]:
    """Python at one end and the rest at the other, each with its slowest file outermost."""
    slowest = sorted(texts, key=lambda file: -len(file.segments) * len(file.sides.upstream))
    python = [file for file in slowest if language_of(file.path) == "python"]
    others = [file for file in slowest if language_of(file.path) != "python"]
    return [*others, *paths, *reversed(python)]


def _left_open(file: TextConflict, reason: str) -> DecidedFile:
    decision = Decision("open", "manual", reason)
    return tuple(p if isinstance(p, bytes) else DecidedHunk(p, decision) for p in file.segments)
