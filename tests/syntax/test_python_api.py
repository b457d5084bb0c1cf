import random
from pathlib import Path

from ifu.syntax.python import api as python_api
from ifu.syntax.python.api import PythonModule
from ifu.syntax.source import Source


def read(text):
    return PythonModule(Source("python", text.encode()))


def test_a_broken_or_newer_line_hides_no_other():
    module = read("print 'old'\ntry: import a.b as c\nexcept E as e: pass\ndef f[T](x, y=1): ...\n")
    assert set(module.names()) == {b"c", b"f"}
    assert module.signature(module.scopes[0]).required == {"x"}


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
        for scope in module.scopes:
            module.names(scope), module.variables(scope), module.signature(scope)
        for statement in source.statements:
            for each in module.clause(statement).references():
                assert all(map(data.startswith, each.names, each.offsets))
