"""Python that merges cleanly and no longer works: classes, calls, locals, strings and lists."""

import pytest

from tests.support.audit import PY_GAP, audited, places

HIP = "from torch.utils.cpp_extension import IS_HIP_EXTENSION\n"
BODY = "".join(f"    def step{n}(self):\n        return {n}\n" for n in range(6))


def drift(fork, old, new, own):
    return audited(fork, {"core.py": old}, {"rocm.py": own}, {"core.py": new})


def in_one_file(fork, text, own, theirs):
    """`text` has a place for the fork's lines and then one for upstream's."""
    base, ours, upstream = text % ("", ""), text % (own, ""), text % ("", theirs)
    return audited(fork, {"a.py": base}, {"a.py": ours}, {"a.py": upstream})


ABSTRACT = "    @abc.abstractmethod\n    def pool(self): ...\n"
STUB = "    def pool(self):\n        raise NotImplementedError\n"
POOL = "    def pool(self):\n        return 1\n"


@pytest.mark.parametrize(
    ("base", "added", "own", "severity"),
    [
        ("abc.ABC", ABSTRACT, "", "error"),
        ("metaclass=abc.ABCMeta", "    @property\n" + ABSTRACT, "", "error"),
        ("object", ABSTRACT, "", "warning"),
        ("object", f"{STUB}class Nv(Backend):\n{POOL}", "", "warning"),
        ("object", STUB, "", None),
        ("abc.ABC", ABSTRACT, POOL, None),
        ("abc.ABC", ABSTRACT, "    pool = None\n", None),
        ("abc.ABC", ABSTRACT, ABSTRACT.replace("pool", "own"), None),
    ],
)
def test_a_new_abstract_member(fork, base, added, own, severity):
    text = f"import abc\nclass Backend({base}):\n    size = 1\n"
    mine = f"import abc, core\nclass Rocm(core.Backend):\n    size = 2\n{own}"
    found = drift(fork, text, text + added, mine)
    assert places(found) == [("api-drift", severity, "rocm.py", 2)] * bool(severity)


def test_a_mixin_may_implement_the_new_member(fork):
    text = "import abc\nclass Base(abc.ABC):\n    a = 1\n%sclass Mixin(Base):\n    b = 1\n%s"
    own = "from core import Base, Mixin\nclass A(Base):\n    pool = 1\nclass B(Base): ...\n"
    own += "class C(B, Mixin): ...\n"
    found = drift(fork, text % ("", ""), text % (ABSTRACT, POOL), own)
    assert places(found) == [("api-drift", "error", "rocm.py", 4)]


@pytest.mark.parametrize(
    "head", ["@dataclass(frozen=True)\nclass Plan:", "class Plan(NamedTuple):"]
)
@pytest.mark.parametrize(
    ("field", "call", "severity"),
    [
        ("graphs: int = 0", "8, 512", "warning"),
        ("graphs: int", "8", "error"),
        ("graphs: int = field(repr=False)", "batch=8", "error"),
        ("graphs: int = 0", "8, length=512", None),
        ("graphs: ClassVar[int] = 0", "8, 512", None),
        ("graphs: int = field(init=False)", "8, 512", None),
        ("graphs: int = field(default=0, kw_only=True)", "8, 512", None),
    ],
)
def test_a_field_in_the_middle_of_a_record(fork, head, field, call, severity):
    text = f"{head}\n    batch: int\n%s    length: int = 2\n"
    found = drift(fork, text % "", text % f"    {field}\n", f"import core\ncore.Plan({call})\n")
    assert places(found) == [("api-drift", severity, "rocm.py", 2)] * bool(severity)


def test_the_forks_record_inherits_the_new_field(fork):
    text = "@dataclass\nclass Plan:\n    batch: int\n"
    own = "from core import Plan\n@dataclass\nclass Mine(Plan):\n    waves: int\nMine(1, 2)\n"
    (found,) = drift(fork, text, text + "    length: int\n", own)
    assert (found["line"], "does not pass `waves`" in found["message"]) == (5, True)


def test_a_call_through_an_attribute_of_known_class(fork):
    text = "class Cache:\n    def get(self, key%s): ...\n"
    own = "from core import Cache\nclass A:\n    def __init__(self, cache: Cache | None):\n"
    own += "        self.cache = cache\n    def f(self):\n        return f'{self.cache.get(1)}'\n"
    found = drift(fork, text % "", text % ", kind", own)
    assert places(found) == [("api-drift", "error", "rocm.py", 6)]


@pytest.mark.parametrize(
    ("own", "line"),
    [("def scale(x, wave): ...\n", 2), ("def scale(x, wave=64): ...\n", 0), ("other = 1\n", 1)],
)
def test_upstreams_new_call_to_what_the_fork_changed(fork, own, line):
    upstream = {"new.py": "from core import scale\nscale(1)\n"}
    found = audited(fork, {"core.py": "def scale(x): ...\n"}, {"core.py": own}, upstream)
    assert places(found) == [("api-drift", "error", "new.py", line)] * bool(line)


def test_what_merely_took_a_names_place_is_no_successor(fork):
    text = "class {0}:\n    {1} = 1\nfirst = {0}()\nsecond = {2}()\n"
    new = text.format("Audio", "rate", "Text") + "class Text: ...\n"
    (found,) = drift(
        fork, text.format("Vision", "size", "Vision"), new, "from core import Vision\n"
    )
    assert found["fix"] == "Use what replaced it, or keep a copy in the fork."


def test_cython_by_plain_names(fork):
    text = "cdef int device_count():\n    return 1\ncpdef int %s(int n) except -1:\n    return n\n"
    own = "from lib cimport runtime\ncdef f():\n    cdef int n = runtime.free_bytes(1)\n"
    own += "    return runtime.device_count()\n"
    base = {"lib/__init__.py": "", "lib/runtime.pyx": text % "free_bytes"}
    found = audited(fork, base, {"lib/hip.pyx": own}, {"lib/runtime.pyx": text % "memory"})
    assert places(found) == [("api-drift", "error", "lib/hip.pyx", 3)]


def test_a_script_without_a_suffix(fork):
    own = {"bin/run": "#!/usr/bin/env python3\nfrom core import scale\n"}
    found = audited(fork, {"core.py": "scale = 1\n"}, own, {"core.py": ""})
    assert places(found) == [("api-drift", "error", "bin/run", 2)]


FUNCTION = f"{HIP}import os\ndef size(n):\n%s{PY_GAP}%s    return n\n"


@pytest.mark.parametrize(
    ("own", "theirs", "severity"),
    [
        ("    n += os.getpid()\n", "    import os\n", "error"),
        ("    n += os.getpid()\n", "    os = 'linux'\n", "error"),
        ("    n += os.getpid()\n", "    n = [os for os in n]\n", None),
        ("    n += os.getpid()\n", "    def inner(os):\n        import os\n", None),
    ],
)
def test_a_local_that_hides_the_forks_read(fork, own, theirs, severity):
    found = in_one_file(fork, FUNCTION, own, theirs)
    assert places(found) == [("undefined-name", severity, "a.py", 4)] * bool(severity)


@pytest.mark.parametrize(
    ("arm", "use", "severity"),
    [
        ("pass", "    return lanes\n", "error"),
        ("pass", "    if n:\n        return lanes\n", "warning"),
        ("lanes = 64", "    return lanes\n", None),
    ],
)
def test_a_local_that_only_the_cuda_arm_sets(fork, arm, use, severity):
    text = f"{HIP}def size(n):\n%s{PY_GAP}%s"
    guard = f"    if IS_HIP_EXTENSION:\n        {arm}\n    else:\n        lanes = 32\n"
    plain = "    lanes = 32\n"
    versions = (text % (plain, ""), text % (guard, ""), text % (plain, use))
    found = audited(fork, *({"a.py": each} for each in versions))
    assert [each[0] for each in places(found, "undefined-name")] == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("head", "own", "theirs", "check"),
    [
        (
            "import enum\nclass Codec(enum.IntEnum):\n    RAW = 0\n",
            "    WAVE = 1\n",
            "    TILE = 1\n",
            "taken-twice",
        ),
        (
            "import enum\nclass Codec(enum.IntEnum):\n    RAW = 0\n",
            "    WAVE = 2\n",
            "    TILE = 1\n",
            None,
        ),
        (
            "import parser\n",
            "parser.add_argument('-w', '--wave')\n",
            "parser.add_argument('-w')\n",
            "taken-twice",
        ),
        (
            "from ops import register\n",
            "@register('mm')\ndef a(): ...\n",
            "@register('mm')\ndef b(): ...\n",
            "taken-twice",
        ),
        ("OPS = {}\n", "OPS['mm'] = 1\n", "OPS['mm'] = 2\n", "taken-twice"),
        ("OPS = {}\n", "OPS['mm'] = 1\n", "OPS['add'] = 2\n", None),
    ],
)
def test_a_value_that_both_sides_took(fork, head, own, theirs, check):
    found = in_one_file(fork, f"{head}%s{PY_GAP}%s", own, theirs)
    assert [each[:2] for each in places(found)] == [(check, "error")] * bool(check)


def test_a_key_that_both_sides_took(fork):
    text = f"import Kind\nOPS = {{\n%s{PY_GAP}%s}}\n"
    found = in_one_file(fork, text, "    Kind.MM: 1,\n", "    Kind.MM: 2,\n")
    assert places(found) == [("duplicate", "error", "a.py", 9)]


def test_a_name_that_upstream_now_registers_in_another_file(fork):
    text = "from ops import register\n@register('fp8')\ndef %s(): ...\n"
    found = audited(fork, {"ops.py": "register = 1\n"}, {"a.py": text % "a"}, {"b.py": text % "b"})
    assert places(found) == [("taken-twice", "warning", "a.py", 2)]


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("Dockerfile.rocm", "COPY eng/attn/paged.py /app\n", "error"),
        ("ci/run.sh", "python3 ../eng/attn/paged.py\n", "error"),
        ("ci/run.sh", 'python3 "$ROOT/eng/attn/paged.py"\n', "error"),
        ("ci/run.sh", "python3 -m eng.attn.paged\n", "error"),
        ("ci/run.sh", "cd eng/attn\n", "error"),
        ("ci/run.sh", "cd eng && python3 attn/paged.py\n", "warning"),
        (".github/workflows/rocm.yml", "paths: [eng/attn/paged.py]\n", "warning"),
        ("setup.cfg", "serve = eng.attn.paged:Paged\n", "error"),
        ("eng/rocm.py", "BACKEND = 'eng.attn.paged.Paged'\n", "error"),
        ("ci/run.sh", "# python3 eng/attn/paged.py\n", None),
        ("ci/run.sh", "curl https://example.org/eng/attn/paged.py\n", None),
        ("eng/rocm.py", '"""See eng/attn/paged.py."""\n', None),
        ("eng/rocm.py", "BACKEND = 'eng.attn.paged.Never'\n", None),
    ],
)
def test_a_path_or_dotted_name_that_moved(fork, path, text, severity):
    paged = f"class Paged:\n{BODY}"
    base = {"eng/__init__.py": "", "eng/attn/paged.py": paged}
    found = audited(fork, base, {path: text}, {"eng/attn/paged.py": None, "eng/v1/paged.py": paged})
    assert places(found) == [("named-path", severity, path, 1)] * bool(severity)
    assert all("v1" in each["fix"] for each in found)


@pytest.mark.parametrize(
    ("own", "new", "expected"),
    [
        ("-r requirements.txt\nnumpy<2\n", "numpy>=2.1\nrich\n", [("error", 2)]),
        ("-r requirements.txt\nnumpy<3\n", "numpy>=2.1\nrich\nregex\n", []),
        ("numpy\nrich\n", "numpy\nrich\nregex\n", [("warning", 0)]),
        ("numpy\nrich\n", "numpy\nrich\nnvidia-ml-py\n", []),
        ("amdsmi\n", "numpy\nrich\nregex\n", []),
    ],
)
def test_requirements_that_did_not_follow(fork, own, new, expected):
    base, mine = {"requirements.txt": "numpy\nrich\n"}, {"requirements-rocm.txt": own}
    found = audited(fork, base, mine, {"requirements.txt": new})
    assert [(severity, line) for severity, _, line in places(found, "requirements")] == expected


def test_one_unclosed_conditional_has_no_echoes(fork):
    calls = "".join(f"void f{n}() {{\n  work{n}();\n}}\n" for n in range(4))
    guarded = f"#ifndef USE_ROCM\nint a;\n%s{calls}"
    sides = (f"int a;\n{calls}", guarded % "#endif\n", f"int a;\n{calls}int b;\n")
    found = audited(fork, *({"a.cu": each} for each in (*sides, guarded % "" + "int b;\n")))
    assert places(found) == [("syntax", "error", "a.cu", 1)]


def test_the_return_for_rocm_keeps_the_old_length(fork):
    text = f"{HIP}def setup():\n%s{PY_GAP}    return 1, 2%s\na, b%s = setup()\n"
    own = "    if IS_HIP_EXTENSION: return 'hip', 2, 3\n"
    versions = (text % ("", ", 3", ", c"), text % (own, ", 3", ", c"), text % ("", "", ""))
    found = audited(fork, *({"a.py": each} for each in versions))
    assert places(found) == [("tuple-length", "error", "a.py", 10)]
    assert "'hip', 2, 3" in found[0]["evidence"][-1]


def test_a_method_of_the_forks_that_the_resolution_dropped(fork):
    text = "class Config:\n    size = %d\n"
    own = {"core.py": text % 2 + POOL, "rocm.py": "def f(config):\n    return config.pool()\n"}
    found = audited(fork, {"core.py": text % 1}, own, {"core.py": text % 3}, {"core.py": text % 3})
    assert places(found, "api-drift") == [("warning", "rocm.py", 2)]
