"""Give upstream's new lines the treatment of a fork that is hipified in place."""

from collections.abc import Collection

from ifu.model.fixes import LineEdit, Remedy
from ifu.model.value import decode
from ifu.profile.translation import Translation
from ifu.syntax.guarded import GuardedSource
from ifu.text.quoting import listed


def translate_lines(
    translation: Translation,
    path: str,
    text: GuardedSource,
    lines: Collection[int],
    guessed: Collection[bytes] = (),
) -> Remedy | None:
    """Only lines that ROCm sees. `guessed` are names of no known spelling, to spell regularly."""
    more = {name: new for name in guessed if (new := translation.guessed_spelling(name))}
    if len(more) < len(guessed):
        return None
    doubt = f"HIP may not have {listed([*map(decode, more.values())])}." if more else ""
    if translation.way != "in-place":
        doubt = "The fork is not hipified in place, so CUDA may build these lines too."
    edits = tuple(
        LineEdit(path, line, line + 1, new + (b"\n" if line + 1 < len(text.lines) else b""))
        for line, new in translation.translated_lines(path, text, sorted(set(lines)), more)
        if new != text.lines[line]
    )
    reason = "Upstream's new lines get HIP's names."
    return Remedy("translation", reason, edits, doubt) if edits else None
