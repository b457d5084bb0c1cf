"""A small program as a tree whose nodes keep their identity, and its text in each language."""

from dataclasses import dataclass, field
from itertools import count, product

PATHS = {"c": "a.cu", "python": "a.py", "cmake": "CMakeLists.txt"}
_SYLLABLES = ["".join(pair) for pair in zip("bcdfghjklmnprstv", "aeiou" * 4, strict=False)]
_BINDING = {"?": 0, "or": 1, "and": 2, "<": 4, "+": 5, "*": 6}
_SPELLING = {
    "c": {"or": "||", "and": "&&", "not": "!"},
    "python": {"not": "not "},
    "cmake": {"or": "OR", "and": "AND", "not": "NOT "},
}


@dataclass
class Node:
    id: int
    kind: str
    text: str = ""
    kids: list["Node"] = field(default_factory=list)
    is_tall: bool = False  # written over several lines

    def copy(self):
        return Node(self.id, self.kind, self.text, [kid.copy() for kid in self.kids], self.is_tall)

    def walk(self):
        yield self
        for kid in self.kids:
            yield from kid.walk()


class Maker:
    """Makes random nodes. No two names are alike, so a text shows what happened to each."""

    def __init__(self, rng, language):
        self.rng, self.language, self._ids = rng, language, count()
        self._names = rng.sample(["".join(parts) for parts in product(_SYLLABLES, repeat=2)], 200)

    def node(self, kind, text="", *kids, is_tall=False):
        return Node(next(self._ids), kind, text, list(kids), is_tall)

    def word(self):
        return self._names.pop()

    def name(self):
        return self.node("name", self.word())

    def version(self):
        return '"{}.{}.{}"'.format(*(self.rng.randrange(3) for _ in range(3)))

    def call(self, depth=1):
        arguments = [self.value(depth) for _ in range(self.rng.randint(1, 3))]
        is_tall = depth > 0 and self.rng.random() < 0.25
        return self.node("call", self.word(), *arguments, is_tall=is_tall)

    def value(self, depth):
        roll = self.rng.random()
        if roll < 0.1:
            return self.node("version", self.version())
        if roll < 0.65 or not depth or self.language == "cmake":
            return self.name()
        return self.call(depth - 1) if roll < 0.85 else self.operation("+*", depth - 1)

    def operation(self, signs, depth):
        sign, is_tall = self.rng.choice(signs), self.rng.random() < 0.3
        return self.node("op", sign, self.value(depth), self.value(depth), is_tall=is_tall)

    def statement(self, may_nest=False):
        roll = self.rng.random()
        if roll < 0.15 and may_nest:
            return self.node("if", "", self.operation(("and", "or"), 0), self.block(2))
        if roll < 0.65 or self.language == "cmake":
            return self.node("do", "", self.call())
        return self.node(
            "set", self.word(), self.call() if roll < 0.85 else self.operation("+*", 1)
        )

    def block(self, most, may_nest=False):
        size = self.rng.randint(1, most)
        return self.node("block", "", *(self.statement(may_nest) for _ in range(size)))

    def function(self):
        names = [self.node("parameter", self.word()) for _ in range(self.rng.randint(1, 2))]
        head = self.node("marks"), self.node("parameters", "", *names)
        return self.node("function", self.word(), *head, self.block(4, may_nest=True))


def render(program, language):
    lines = [line for each in program.kids for line in [*_function(each, language), ""]]
    return "\n".join(lines[:-1]) + "\n"


def _function(node, language):
    marks, parameters, body = node.kids
    marked, names = ([kid.text for kid in each.kids] for each in (marks, parameters))
    lines = _block(body, language)
    if language == "python":
        return [*(f"@{mark}" for mark in marked), f"def {node.text}({', '.join(names)}):", *lines]
    if language == "cmake":
        return [f"function({' '.join([node.text, *names])})", *lines, "endfunction()"]
    template = [f"template <{', '.join(f'int {mark}' for mark in marked)}>"] if marked else []
    return [*template, f"void {node.text}({', '.join(f'int {x}' for x in names)}) {{", *lines, "}"]


def _block(node, language):
    lines = [line for each in node.kids for line in _statement(each, language)]
    if language == "python":
        return [f"    {line}" for line in lines or ["pass"]]
    return [line if line.startswith("#") else f"  {line}" for line in lines]


def _statement(node, language):
    if node.kind == "guard":
        return _guard(node, language)
    value = _value(node.kids[0], language)
    if node.kind == "if":
        head, *end = {
            "c": [f"if ({value}) {{", "}"],
            "python": [f"if {value}:"],
            "cmake": [f"if({value})", "endif()"],
        }[language]
        return [*head.split("\n"), *_block(node.kids[1], language), *end]
    start = {"do": "", "set": f"{node.text} = ", "return": "return "}[node.kind]
    return (start + value + ";" * (language == "c")).split("\n")


def _guard(node, language):
    cuda, hip = (_block(arm, language) for arm in node.kids)
    if language == "c":
        cuda, hip = ([line.removeprefix("  ") for line in arm] for arm in (cuda, hip))
    only_cuda, on_hip, otherwise, *end = {
        "c": ["#ifndef USE_ROCM", "#ifdef USE_ROCM", "#else", "#endif"],
        "python": ["if not IS_HIP_EXTENSION:", "if IS_HIP_EXTENSION:", "else:"],
        "cmake": ["if(NOT USE_ROCM)", "if(USE_ROCM)", "else()", "endif()"],
    }[language]
    return [*([on_hip, *hip, otherwise] if node.kids[1].kids else [only_cuda]), *cuda, *end]


def _value(node, language, least=0):
    """In parentheses if it binds less than `least`."""
    if node.kind == "call":
        comma = "" if language == "cmake" else ","
        arguments = [_value(kid, language) for kid in node.kids]
        if node.is_tall:
            return f"{node.text}(\n    " + f"{comma}\n    ".join(arguments) + ")"
        return f"{node.text}({f'{comma} '.join(arguments)})"
    if node.kind != "op":
        return node.text
    binding = _BINDING.get(node.text, 7 if language == "c" else 3)
    sign = _SPELLING[language].get(node.text, node.text)
    first, *rest = (_value(kid, language, binding + bool(at)) for at, kid in enumerate(node.kids))
    gap = "\n    " if node.is_tall and language != "python" else " "
    if node.text == "not":
        text = sign + first
    elif node.text != "?":
        text = f"{first} {sign}{gap}{rest[0]}"
    elif language == "c":
        text = f"{first} ? {rest[0]} :{gap}{rest[1]}"
    else:
        text = f"{rest[0]} if {first} else {rest[1]}"
    return f"({text})" if binding < least else text
