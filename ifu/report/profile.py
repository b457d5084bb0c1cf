"""What `ifu profile` prints."""

from collections.abc import Iterator
from itertools import groupby

from ifu.model.plan import Plan
from ifu.profile.facts import Fact
from ifu.report.escape import one_line
from ifu.text.phrases import and_more, count, short

_MOST_OF_A_KIND = 12


def profile_text(plan: Plan, files: int, facts: list[Fact], complete: bool) -> str:
    lines = [
        f"{plan.target} at {short(plan.fork)} adds or edits {count(files, 'file')}, "
        f"against upstream's {short(plan.base)}."
    ]
    for topic, of_topic in groupby(facts, lambda fact: fact.topic):
        lines += ["", topic.capitalize()]
        for setting, group in groupby(of_topic, lambda fact: fact.setting):
            lines += _lines(list(group), setting, complete)
    if unsure := sum(bool(fact.confirm) for fact in facts):
        lines += ["", f"Unsure, and so not relied on: {unsure}. Confirm in ifu.yaml what is right."]
    return "\n".join(map(one_line, lines))


def _lines(facts: list[Fact], setting: str, complete: bool) -> Iterator[str]:
    shown = facts if complete else facts[:_MOST_OF_A_KIND]
    for fact in shown:
        yield f"  {_source(fact):<8}{fact.text}  [{setting}]"
        if fact.evidence and fact.evidence != "the config says so":
            yield f"{'':10}{fact.evidence}"
    if more := len(facts) - len(shown):
        yield f"{'':10}... {and_more(more)}; -v shows all"


def _source(fact: Fact) -> str:
    return "config" if fact.is_configured else "unsure" if fact.confirm else "learned"


def profile_data(plan: Plan, files: int, facts: list[Fact]) -> dict[str, object]:
    rows = [
        {
            "topic": fact.topic,
            "text": fact.text,
            "source": _source(fact),
            "evidence": fact.evidence,
            "setting": fact.setting,
            "confirm": fact.confirm or None,
        }
        for fact in facts
    ]
    return {"fork": plan.fork, "base": plan.base, "files": files, "facts": rows}
