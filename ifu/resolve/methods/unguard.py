"""The fork's file as upstream would have written it: without the fork's guards and HIP arms."""

from typing import NamedTuple

from msgspec.structs import replace

from ifu.config.guards import GuardSettings
from ifu.syntax.guards import Guard, find_guards
from ifu.syntax.languages import Language
from ifu.syntax.source import statements
from ifu.text.diff import matching_places
from ifu.text.lines import indent_of, split_lines


class Scaffold(NamedTuple):
    """A run of guard lines and HIP arms, taken out from before line `at` of the view."""

    at: int
    lines: list[bytes]
    depth: int  # how many CUDA arms the lines after it are in
    extra: bytes  # the indentation that the fork gave those lines
    level: int  # of its own `if`, in the view


class Unguarded(NamedTuple):
    view: list[bytes]
    originals: list[bytes]  # the fork's own spelling of each line of the view
    scaffolds: list[Scaffold]


def own_guards(
    base: bytes, fork: bytes, language: Language | None, guards: GuardSettings
) -> list[Guard]:
    """The guards that the fork added, each with the one arm that stands for upstream's code."""
    every = find_guards(fork, language, guards)
    needs_diff = find_guards(base, language, guards) or not all(
        g.is_decided_on("cuda") for g in every
    )
    lines = split_lines(fork)
    old = _matched(split_lines(base), lines) if every and needs_diff else {}
    found = []
    for guard in (guard for guard in every if guard.start not in old):
        if guard.is_decided_on("cuda"):
            found.append(guard)
            continue
        # The test names more than the platform. The arm that holds the base's lines is upstream's.
        within = (lines[at].strip() for at in range(guard.start, guard.end) if at in old)
        inherited = {line for line in within if len(line) > 2}
        holding = [
            number
            for number, arm in enumerate(guard.arms)
            if arm.on_cuda is not False
            and inherited & set(map(bytes.strip, lines[arm.start : arm.end]))
        ]
        is_new = not any(arm.head in old for arm in guard.arms)
        # An edited test of the base's would leave its `#endif` behind.
        is_new &= language == "python" or guard.end - 1 not in old
        if is_new and len(holding) == 1 and guard.arms[holding[0]].on_cuda is None:
            found.append(with_cuda_arm(guard, holding[0]))
    # `if hip: x` has no line of its own to take out.
    return [guard for guard in found if all(a.start > a.head or not a.on_cuda for a in guard.arms)]


def with_cuda_arm(guard: Guard, number: int) -> Guard:
    arms = (replace(arm, on_cuda=at == number) for at, arm in enumerate(guard.arms))
    return replace(guard, arms=tuple(arms))


def unguard(base: bytes, fork: bytes, language: Language | None, own: list[Guard]) -> Unguarded:
    lines = split_lines(fork)
    starts = {each.start for each in statements(fork)} if language == "python" else set()
    hidden, depths, extras = [False] * len(lines), [0] * len(lines), [b""] * len(lines)
    for guard in own:
        if hidden[guard.start]:
            continue
        hidden[guard.start : guard.end] = [True] * (guard.end - guard.start)
        for arm in (arm for arm in guard.arms if arm.on_cuda):
            body = range(arm.start, arm.end)
            first = next((lines[at] for at in body if at in starts), b"")
            step = indent_of(first)[len(indent_of(lines[arm.head])) :]
            for at in body:
                hidden[at], depths[at], extras[at] = False, depths[at] + 1, extras[at] + step
    shown = [at for at in range(len(lines)) if not hidden[at]]
    view = [lines[at].removeprefix(extras[at]) for at in shown]
    old = split_lines(base)
    for place, old_place in _matched(old, view).items():
        # Only the indentation that starts a Python statement is an edit of the fork's.
        if (at := shown[place]) not in starts and depths[at]:
            view[place] = old[old_place]
            if language != "python":
                extras[at] = indent_of(lines[at])[len(indent_of(view[place])) :]
    ends = {guard.end: guard for guard in reversed(own)}
    scaffolds = []
    for place, (before, after) in enumerate(zip([-1, *shown], [*shown, len(lines)], strict=True)):
        # Python closes its last arm with no line at all.
        if (run := lines[before + 1 : after]) or after in ends:
            code = next((at for at in range(after, len(lines)) if lines[at].strip()), None)
            depth = depths[after] if after < len(lines) else 0
            extra = extras[code] if depth and code is not None else b""
            head = before + 1 if run else ends[after].start
            level = len(indent_of(lines[head])) - len(extras[head])
            scaffolds.append(Scaffold(place, run, depth, extra, level))
    return Unguarded(view, [lines[at] for at in shown], scaffolds)


def _matched(old: list[bytes], new: list[bytes]) -> dict[int, int]:
    """For lines of `new`, the line of `old` that differs at most in its indentation."""
    places = matching_places(*([line.lstrip(b" \t") for line in lines] for lines in (old, new)))
    return {new_at: at for at, new_at in places.items()}
