import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import click

from ifu.cli import options
from ifu.model.errors import UsageError
from ifu.model.objects import MAX_FILE_BYTES

if TYPE_CHECKING:
    from ifu.merge.handoff.settle import ResolveSession


class _ResolveArguments(NamedTuple):
    names: tuple[str, ...]
    take: str | None
    text: IO[bytes] | None
    accept: bool
    undo: bool
    group: bool
    dry_run: bool
    short: bool
    worktree: Path | None
    collect: bool

    def mistake(self) -> str:
        checkout, reviews = (self.worktree, self.collect), (self.accept, self.undo)
        ways = sum(map(bool, (self.take, self.text, *checkout, *reviews)))
        if ways > 1 or (self.names and any(checkout)):
            return "Use only one of --take, --text, --accept, --undo, --worktree and --continue."
        if self.take and not self.names:
            return "--take needs an id or a path. `ifu status` lists them."
        if any(reviews) and not self.names:
            return "--accept and --undo need an id or a path. `ifu status` lists them."
        if self.text and len(self.names) != 1:
            return "--text needs one id. `ifu status` lists them."
        if (self.group or self.dry_run) and not (self.take or self.text):
            return "--group and --dry-run need ID --take or ID --text."
        if not (ways or (sys.stdin.isatty() and sys.stderr.isatty())):
            return "There is no terminal to ask at. Use ID --take fork|upstream|N, or --text FILE."
        return ""


@click.command("resolve")
@click.argument("names", nargs=-1, metavar="[ID|PATH]...")
@click.option("--take", metavar="fork|upstream|N", help="Take a side, or candidate number N.")
@click.option(
    "--text",
    type=click.File("rb"),
    metavar="FILE",
    help="Put this text in place of one hunk's markers. `-` is standard input.",
)
@click.option("--accept", is_flag=True, help="Record that you have reviewed a model's answer.")
@click.option("--undo", is_flag=True, help="Take a model's answer back.")
@click.option("--group", is_flag=True, help="Also answer the conflicts that have the same edit.")
@click.option("--dry-run", is_flag=True, help="Verify and audit the answer, and commit nothing.")
@click.option("--short", is_flag=True, help="Print only what the answers changed.")
@click.option(
    "--worktree",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Make what is left unmerged in a checkout, for an editor or `git mergetool`.",
)
@click.option(
    "--continue", "collect", is_flag=True, help="Commit what you settled and staged there."
)
@options.on_branch
@options.filters
@options.output_format
def command(**given: Any) -> int:
    """Settle the conflicts that are left.

    With no option it shows them one at a time. Each answer is verified and becomes a commit on
    the IFU branch; fixes, headers and the audit follow. Once no conflict is left, it offers
    the proposed fixes. A model's unreviewed answers come first.

    \b
    Examples:
      ifu resolve
      ifu resolve 3fa9c1 --take 1 --group
      ifu resolve 3fa9c1 --text answer.txt --dry-run
      ifu resolve 3fa9c1 --accept
      ifu resolve docs/index.rst --take upstream --short --format json
      ifu resolve --worktree . && git mergetool && ifu resolve --continue
    """
    args = _ResolveArguments(**given)
    if mistake := args.mistake():
        raise click.UsageError(mistake)
    from msgspec.structs import replace

    from ifu.cli.opening import ids_and_paths, open_on_branch
    from ifu.cli.output import emit, emit_part
    from ifu.git.patches import patch_between
    from ifu.history.branch import open_branch
    from ifu.merge.handoff import review, unmerged
    from ifu.merge.handoff.settle import ResolveSession
    from ifu.report.narrowing import Progress

    session = open_on_branch()
    resolving = ResolveSession(session, open_branch(session, options.shared().branch), args.dry_run)
    if args.worktree:
        return _prepare(resolving, args.worktree)
    names = ids_and_paths(session, args.names)
    # A wrong id should not wait for an audit.
    if args.accept or args.undo:
        answered = review.unreviewed_named(resolving.report, names)
    elif args.take or args.text:
        resolving.select(names)
    before = resolving.audited() if args.short or args.dry_run else None
    stamp, unfit, offers_fixes = True, [], False
    if args.collect:
        stamp = unmerged.collect(resolving)
    elif args.take:
        _check_one_meaning(resolving, names, args.take)
        unfit = resolving.take(resolving.select(names), args.take, args.group)
    elif args.text:
        unfit = _write(resolving, names[0], args.text, args.group)
    elif args.accept or args.undo:
        (review.accept if args.accept else review.undo)(resolving, answered)
    else:
        offers_fixes = _ask(resolving, names) and not names
    report = resolving.finish(stamp)
    if offers_fixes:
        from ifu.cli.prompts import ask_about

        report = resolving.answer_fixes(report, *ask_about(report.fixes))
    if unfit:
        note = f"The answer does not fit all of its group. Still open: {' '.join(unfit)}."
        report = report.noted(note)
    if before is None:
        return emit(session, report, "brief")
    report = replace(report, commit=before.commit) if args.dry_run else report
    progress = Progress(
        before, report, patch_between(session.store, before.tree, report.tree), args.dry_run
    )
    if options.shared().output_format == "json" and not args.short:
        return emit(session, report, "brief", {"change": progress.data()})
    emit_part(progress.lines, progress.data)
    return int(report.needs_person)


def _ask(resolving: "ResolveSession", names: tuple[str, ...]) -> bool:
    """False if the person quit. What they undo is among the conflicts that follow."""
    from ifu.cli.prompts import review_answers
    from ifu.cli.resolve_screen import ResolveScreen

    waiting = [e for e in resolving.report.unreviewed if not names or {e.id, e.path} & {*names}]
    reviewed = {word for each in waiting for word in (each.id, each.path)}
    resolving.select(name for name in names if name not in reviewed)
    if waiting and not review_answers(resolving, waiting):
        return False
    still_open = {word for each in resolving.report.open_conflicts for word in (each.id, each.path)}
    left = tuple(name for name in names if name not in reviewed - still_open)
    return bool(names and not left) or ResolveScreen(resolving, left).run()


def _check_one_meaning(resolving: "ResolveSession", names: tuple[str, ...], take: str) -> None:
    """Each conflict numbers its own candidates, so a group's first may be its second's worst."""
    from ifu.resolve.choices import chosen

    for group in (each for each in resolving.groups.values() if each.id in names):
        if take.isdecimal() and len({chosen(c, take).strategy for c in group.conflicts}) > 1:
            raise UsageError(
                f"Candidate {take} is not the same answer for all of group {group.id}.",
                f"Answer one, and carry that over: `ifu resolve {group.conflicts[0].id} "
                f"--take {take} --group`.",
            )


def _write(resolving: "ResolveSession", name: str, source: IO[bytes], in_group: bool) -> list[str]:
    from ifu.model.conflicts import Conflict

    item, *more = resolving.select([name])
    if more:
        ids = " ".join(each.id for each in (item, *more))
        raise UsageError(f"`{name}` names several conflicts.", f"Give --text one of: {ids}.")
    if not isinstance(item, Conflict):
        raise UsageError(f"{item.path} is withheld, and has no hunk.", "Take fork or upstream.")
    if len(text := source.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise UsageError(
            f"That text is over {MAX_FILE_BYTES >> 20} MiB.", "Give only the hunk's lines."
        )
    return resolving.write(item, text, in_group)


def _prepare(resolving: "ResolveSession", folder: Path) -> int:
    from ifu.cli.terminal import say, show_as
    from ifu.merge.handoff import unmerged
    from ifu.text.phrases import count

    left = unmerged.prepare(resolving, folder)
    say(
        f"{count(left, 'path')} unmerged in {folder.resolve()}. Settle them with "
        "`git mergetool`, or edit and `git add` them. Then run `ifu resolve --continue` there."
    )
    if options.shared().output_format == "json":
        show_as("", {"worktree": str(folder.resolve()), "unmerged": left})
    return int(left > 0)
