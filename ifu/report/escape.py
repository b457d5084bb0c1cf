"""Text from commits, paths and logs stays text wherever it is shown."""

import json
import re

from ifu.system.environment import redact, secrets

# Kept as patterns, which `re` compiles on first use: most commands need few of them.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
# An Actions runner obeys such lines in any output. C++ has `::name(` too, but not these names.
_WORKFLOW_COMMAND = (
    r"(?im)^([^\S\n]*):(?=:(?:error|warning|notice|debug|group|endgroup|echo|stop-commands"
    r"|(?:add|set|save|remove|internal)-[\w-]+)(?: |::))"
)
_OLD_COMMAND = "##["  # anywhere in a line
# What other programs look for in a pull request's raw body, code blocks included.
_BODY_MARKER = r"(?i)(<!--(?=\s*/?ifu)|(?:rocm_base|upstream_main|ifu_source_branch)(?=:))"
# Forges find these in the rendered text, where a backslash is already gone.
_REFERENCE = r"(?i)([@#](?=\S)|!(?=\d)|gh-(?=\d)|:(?=[\w/+-])|www(?=\.))"
_MARKUP = r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]"
_JOINER = "\u2060"  # invisible, and no place to break a line


def visible(text: str) -> str:
    """Without tokens, and with control codes and bytes outside UTF-8 spelled out."""
    text = re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], redact(text))
    return text.replace(_OLD_COMMAND, r"#\x23[")


def for_terminal(text: str) -> str:
    """Line breaks and tabs stay."""
    text = visible(text)
    return re.sub(_WORKFLOW_COMMAND, r"\1\\x3a", text) if "::" in text else text


def one_line(text: str) -> str:
    """For a path, name or subject, which must not pass for the start of another line."""
    return for_terminal(text.replace("\n", r"\n").replace("\t", " "))


def for_markdown(text: str) -> str:
    """One line of prose, also in a table or a link's label. It pings and links nothing."""
    text = re.sub(_REFERENCE, rf"\1{_JOINER}", _no_markers(one_line(" ".join(text.split()))))
    text = re.sub(_MARKUP, r"\\\g<0>", text)
    text = re.sub(r"^(\d+)(?=[.)](?: |$))", r"\1\\", text)  # a list's number
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def code_span(text: str) -> str:
    """Not for a table's cell, which a `|` ends even inside a span."""
    text = _no_markers(one_line(text)) or " "
    fence = _fence(text, 1)
    padding = " " if text[0] in "` " or text[-1] in "` " else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_block(text: str, language: str = "") -> str:
    text = _no_markers(for_terminal(text.replace("\r\n", "\n"))).removesuffix("\n")
    return fenced(f"{text}\n", language)


def fenced(lines: str, language: str = "") -> str:
    """Whole lines as they are, between fences that none of them can close."""
    fence = _fence(lines, 3)
    return f"{fence}{language}\n{lines}{fence}"


def fields_block(fields: dict[str, str]) -> str:
    """`name: value` lines for other programs to read, in a block where no value is markup."""
    return fenced("".join(f"{k}: {_no_markers(one_line(value))}\n" for k, value in fields.items()))


def for_annotation(text: str, is_property: bool = False) -> str:
    """The message of a GitHub workflow command, or the value of one of its properties."""
    text = visible(text.replace("\r\n", "\n")).replace("%", "%25").replace("\n", "%0A")
    return text.replace(":", "%3A").replace(",", "%2C") if is_property else text


def for_script(data: object, indent: int | None = None) -> str:
    """JSON in ASCII, with no token in it. It is safe in a terminal, a log and a `<script>`."""
    # Only the standard encoder can write the surrogates that stand for bytes outside UTF-8.
    text = json.dumps(data, indent=indent, separators=(",", ": " if indent else ":"))
    for secret in secrets():
        text = text.replace(secret, "***")
    return re.sub(r"<(?=[/!])", r"\\u003c", text).replace(_OLD_COMMAND, r"#\u0023[")


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _no_markers(text: str) -> str:
    return re.sub(_BODY_MARKER, rf"\1{_JOINER}", text)
