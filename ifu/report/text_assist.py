"""A model's answers, and what became of its tasks, as text."""

from collections.abc import Iterator, Sequence

from ifu.git.patches import patch_between
from ifu.git.store import Store
from ifu.model.assist import AssistResult, Unreviewed
from ifu.report import summary
from ifu.report.patches import lines_of
from ifu.report.terminal_style import TerminalStyle
from ifu.text.phrases import short

_INDENT = 4


def patch_of_answer(store: Store, item: Unreviewed) -> bytes:
    return patch_between(store, store.parents(item.commit)[0], item.commit)


def unreviewed_lines(items: Sequence[Unreviewed], terminal: TerminalStyle) -> Iterator[str]:
    for answer in summary.group(items, lambda each: each.commit).values():
        yield from answer_lines(answer, terminal)


def answer_lines(
    items: Sequence[Unreviewed], terminal: TerminalStyle, store: Store | None = None
) -> Iterator[str]:
    """What one commit answers. Given a `store`, its patch too."""
    paint, first = terminal.paint, items[0]
    paths = ", ".join(dict.fromkeys(each.path for each in items))
    ids = " ".join(each.id for each in items)
    yield f"  {paint(paths, 'bold')}  {paint(ids, 'id')}  {paint(short(first.commit), 'dim')}"
    facts = summary.answer_facts(first.answer)
    yield from (terminal.fact(label, text, _INDENT) for label, text in facts)
    lost = [
        terminal.fact("" if n else "lacks", x, _INDENT) for n, x in enumerate(first.answer.lost)
    ]
    yield from terminal.some(lost, 3, _INDENT + 9)
    for line in lines_of(patch_of_answer(store, first)) if store else ():
        if not line.startswith(("diff --git ", "index ")):
            yield " " * _INDENT + paint(line.expandtabs(4), line[:1])


def task_lines(result: AssistResult | None, terminal: TerminalStyle) -> Iterator[str]:
    """Those that got no answer."""
    for task in result.tasks if result else ():
        if task.state != "answered":
            ids, state = (
                terminal.paint(" ".join(task.ids), "id"),
                terminal.paint(task.state, "warn"),
            )
            yield f"  {terminal.paint(task.path, 'bold')}  {ids}  {state}"
            yield terminal.flow(" " * _INDENT, task.reason)
