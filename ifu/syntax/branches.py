"""The if/else chains of a file, whatever they test. Lines count from 0; ends are exclusive."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ifu.model.caching import cached_on_first
from ifu.model.value import decode
from ifu.syntax.languages import Language
from ifu.syntax.python.outline import Outline
from ifu.syntax.source import Source
from ifu.text.lines import numbered, split_lines

_C_DIRECTIVE = re.compile(
    rb"\n[ \t]*#[ \t]*(if|ifdef|ifndef|elif|elifdef|elifndef|else|endif)\b((?:\\\r?\n|[^\n])*)"
)
_CMAKE_COMMAND = re.compile(rb"(?i)\n[ \t]*(if|elseif|else|endif)[ \t]*\(")
_PARENTHESIS = re.compile(rb"[()]")
_PYTHON_HEAD = re.compile(rb"(if|elif|else)\b")
_PYTHON_COLON = re.compile(rb"[(\[{]|[)\]}]|:(?!=)")


class IfBranch(NamedTuple):
    """`head` is where its `if`, `elif` or `else` starts. An `else` has no condition."""

    condition: str | None
    head: int
    start: int
    end: int


class Chain(NamedTuple):
    branches: tuple[IfBranch, ...]
    end: int  # past its `#endif` or `endif()`


class Chains(NamedTuple):
    chains: list[Chain]  # outer ones first
    error: tuple[int, str] | None  # the first line that is out of balance


class _Directive(NamedTuple):
    word: str  # if, elif, else or endif
    condition: str | None
    start: int
    end: int


def find_chains(data: bytes, language: Language | None) -> Chains:
    if language not in ("c", "python", "cmake"):
        return Chains([], None)
    return _chains(Source.in_language(language, data))


@cached_on_first
def _chains(source: Source) -> Chains:
    data, language = source.data, source.language
    if language == "python":
        return Chains(list(_python_chains(source.outline)), None)
    code = b"\n" + source.code
    directives = _c_directives(code) if language == "c" else _cmake_directives(code)
    return _pair(directives, data, "#{}" if language == "c" else "{}()")


def _start(chain: Chain) -> int:
    return chain.branches[0].head


def _c_directives(code: bytes) -> Iterator[_Directive]:
    for line, found in numbered(_C_DIRECTIVE, code):
        word, condition = found[1].decode(), _one_line(found[2])
        if word.endswith("def"):
            condition = f"{'!' if word.endswith('ndef') else ''}defined({condition})"
            word = word.removesuffix("def").removesuffix("n")
        end = line + found[0].count(b"\n")
        yield _Directive(word, condition if word in ("if", "elif") else None, line, end)


def _cmake_directives(code: bytes) -> Iterator[_Directive]:
    line = counted = at = 0
    while found := _CMAKE_COMMAND.search(code, at):
        line, counted = line + code.count(b"\n", counted, found.start()), found.start()
        depth, at = 1, len(code)
        for bracket in _PARENTHESIS.finditer(code, found.end()):
            depth += 1 if bracket[0] == b"(" else -1
            if depth == 0:
                at = bracket.start()
                break
        word = found[1].decode().lower().replace("elseif", "elif")
        condition = _one_line(code[found.end() : at]) if word in ("if", "elif") else None
        yield _Directive(word, condition, line, line + code.count(b"\n", counted, at))


def _one_line(text: bytes) -> str:
    return " ".join(decode(text).replace("\\", " ").split())


def _pair(directives: Iterator[_Directive], data: bytes, spelling: str) -> Chains:
    chains, errors = [], []
    unclosed: list[list[_Directive]] = []
    for directive in directives:
        name = spelling.format(directive.word)
        if directive.word == "if":
            unclosed.append([directive])
        elif not unclosed:
            errors.append((directive.start, f"{name} without {spelling.format('if')}"))
        elif directive.word == "endif":
            chains.append(_chain(unclosed.pop(), directive.start, directive.end))
        else:
            if unclosed[-1][-1].word == "else":
                errors.append((directive.start, f"{name} after {spelling.format('else')}"))
            unclosed[-1].append(directive)
    last = len(split_lines(data)) if unclosed else 0
    for heads in unclosed:
        errors.append((heads[0].start, f"{spelling.format('if')} is never closed"))
        chains.append(_chain(heads, last, last))
    chains.sort(key=_start)
    return Chains(chains, min(errors, default=None))


def _chain(heads: list[_Directive], closing: int, end: int) -> Chain:
    ends = [head.start for head in heads[1:]] + [closing]
    branches = (
        IfBranch(head.condition, head.start, min(head.end, stop), stop)
        for head, stop in zip(heads, ends, strict=True)
    )
    return Chain(tuple(branches), end)


def _python_chains(outline: Outline) -> Iterator[Chain]:
    for place, statement in enumerate(outline.statements):
        if statement.code.startswith(b"if") and (branches := (*_python_branches(outline, place),)):
            yield Chain(branches, branches[-1].end)


def _python_branches(outline: Outline, place: int) -> Iterator[IfBranch]:
    listed, first = outline.statements, outline.statements[place]
    while place < len(listed) and (each := listed[place]).indent == first.indent:
        head = _PYTHON_HEAD.match(each.code)
        if not head or (head[1] == b"if") != (each is first):
            return
        colon, place = _colon(each.code), outline.past(place)
        condition = None if head[1] == b"else" else _one_line(each.code[head.end() : colon])
        # The body of `if x: y` is on the head's own line.
        body = each.start if each.code[colon + 1 :] else each.end
        yield IfBranch(condition, each.start, body, listed[place - 1].end)
        if condition is None:
            return


def _colon(code: bytes) -> int:
    if code.endswith(b":"):
        return len(code) - 1
    depth = 0
    for found in _PYTHON_COLON.finditer(code):
        depth += (found[0] in b"([{") - (found[0] in b")]}")
        if depth == 0 and found[0] == b":":
            return found.start()
    return len(code)
