import ast
import random
from pathlib import Path

from ifu.syntax.python import api as python_api
from ifu.syntax.python.api import PythonModule
from ifu.syntax.source import Source


def read(text):
    return PythonModule(Source("python", text.encode()))


def test_a_broken_or_newer_line_hides_no_other():
    source = Source(
        "python", b"print 'old'\ntry: import a.b as c\nexcept E as e: pass\ndef f[T](x, y=1): ...\n"
    )
    module = PythonModule(source)
    assert set(module.names()) == {b"c", b"f"}
    assert module.signature(source.outline.scopes[0]).required == {"x"}


def test_offsets_count_bytes():
    text = "é = 'ü' + f(\n    'ñ', core.size(key=1))\n"
    (found,) = read(text).references_to(b"size")
    data = text.encode()
    assert found.offsets == (data.index(b"core"), data.index(b"size"))
    assert found.call.keywords == {"key": data.index(b"key")}


def test_every_name_is_where_it_is_said_to_be_in_a_damaged_file():
    rng, whole = random.Random(0), Path(python_api.__file__).read_bytes()[:5000]
    for _ in range(20):
        at = rng.randrange(len(whole))
        data = whole[:at] + rng.choice([b"(", b'"""', b"\r", b"\xff", b"\f"]) + whole[at + 9 :]
        source = Source("python", data)
        module = PythonModule(source)
        for scope in source.outline.scopes:
            module.names(scope), module.variables(scope), module.signature(scope)
        for statement in source.statements:
            for each in module.clause(statement).references():
                assert all(map(data.startswith, each.names, each.offsets))


def test_a_bracket_that_is_never_closed_hides_no_later_definition():
    text = b"class A:\n    def f(self):\n        g(1,\n\n    def h(self):\n        pass\nx = 1\n"
    source = Source("python", text)
    outline = source.outline
    assert [(each.name, outline.lines_of(each)) for each in outline.scopes] == [
        (b"A", range(6)),
        (b"f", range(1, 4)),
        (b"h", range(4, 6)),
    ]
    assert set(PythonModule(source).names()) == {b"A", b"x"}


def test_a_continued_line_may_stand_left_of_its_function():
    text = b"@cache\ndef f():\n    x = [\n1, 2]\n    def inner(): ...\n'More.'\n"
    outline = Source("python", text).outline
    assert [outline.lines_of(each) for each in outline.scopes] == [range(5)]
    assert [each.name for each in outline.all_scopes] == [b"f", b"inner"]


def test_the_outline_agrees_with_pythons_own_parser():
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    for path in Path(python_api.__file__).parent.glob("*.py"):
        source = Source("python", path.read_bytes())
        nodes = [node for node in ast.walk(source.module) if isinstance(node, kinds)]
        tops = [min(each.lineno for each in (node, *node.decorator_list)) for node in nodes]
        assert {
            (s.name.decode(), source.outline.lines_of(s)) for s in source.outline.all_scopes
        } == {
            (node.name, range(top - 1, node.end_lineno))
            for node, top in zip(nodes, tops, strict=True)
        }


def test_a_blank_line_after_a_backslash_ends_the_statement():
    outline = Source("python", b"def f():\n    return a \\\n\n@cache\ndef g(): ...\n").outline
    assert [outline.lines_of(each) for each in outline.scopes] == [range(3), range(3, 5)]
