"""Rules that can never take effect."""

import re
from collections.abc import Iterator, Sequence

from ifu.config.paths import matcher, matches
from ifu.config.rules import Rule, rule_for


def idle_rules(rules: Sequence[Rule], files: Sequence[str] | None) -> Iterator[tuple[Rule, str]]:
    """The user's rules that match no file or are shadowed. `files` is None without a repository."""
    for rule in rules:
        if rule.origin.startswith("preset "):
            continue
        candidates = files if files is not None else _samples(rule)
        winners: dict[str, None] = {}
        for path in filter(matcher(rule.paths), candidates):
            if (winner := rule_for(rules, path)) is rule:
                break
            winners[winner.origin] = None
        else:
            if winners:
                yield rule, f"is shadowed: its files all match {' or '.join(winners)} first"
            elif files is not None:
                yield rule, "matches no file"
            continue
        for pattern in rule.paths if files is not None and len(rule.paths) > 1 else ():
            if not pattern.startswith("!") and not any(matches((pattern,), p) for p in candidates):
                yield rule, f"has a pattern that matches no file: {pattern}"


def _samples(rule: Rule) -> list[str]:
    """Paths so general that a pattern which matches them matches all of this rule's."""
    samples = []
    for pattern in rule.paths:
        path = re.sub(r"\[(.).*?\]", r"\1", pattern).replace("**", "\1/\1")
        path = re.sub(r"[*?]", "\1", path).removeprefix("/")
        if path.endswith("/"):
            path += "\1"
        samples += [path, f"\1/{path}"]
    return samples
