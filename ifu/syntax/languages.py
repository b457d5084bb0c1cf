"""Which language a file is really written in: by its name, and by its text where that is given."""

import re
from functools import cache
from typing import Literal, get_args

from ifu.text.lines import BOM

# The languages that ifu parses. `c` stands for the whole family: C, C++, CUDA and HIP.
Language = Literal["c", "python", "cmake", "yaml", "json", "toml", "shell"]
# The others that it can tell. `java` stands for all that share C's comments and little else.
FileKind = (
    Language
    | Literal["make", "docker", "cython", "starlark", "perl", "ruby", "settings", "java", "go"]
    | Literal["mlir", "css", "html", "xml", "rst", "markdown", "licence", "data", "template"]
)

_SUFFIXES: dict[FileKind, str] = {
    "c": "c cc cpp cxx h hh hpp hxx cu cuh hip hiph inc inl ipp tpp m mm",
    "python": "py pyi",
    "cmake": "cmake",
    "yaml": "yaml yml",
    "json": "json",
    "toml": "toml",
    "shell": "sh bash",
    "make": "mk mak make makefile",
    "docker": "dockerfile containerfile",
    "cython": "pyx pxd pxi",
    "starlark": "bzl bazel",
    "perl": "pl",
    "ruby": "rb",
    "settings": "cfg zsh",
    "java": "java js rs groovy proto td metal cl",
    "go": "go",
    "mlir": "mlir",
    "css": "css",
    "html": "html",
    "xml": "xml",
    "rst": "rst",
    "markdown": "md",
    "data": "ipynb patch diff csv tsv jsonl lock svg",
    "template": "j2 jinja jinja2 tpl tmpl template gotmpl mako erb mustache",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_NAME: dict[FileKind, re.Pattern[str]] = {
    "cmake": re.compile(r"CMakeLists\.txt"),
    "starlark": re.compile(r"(.*\.)?BUILD|WORKSPACE"),
    "settings": re.compile(
        r"Doxyfile|MANIFEST|\.?pylintrc|(requirements|constraints)(.*\.txt|[\w-]*)"
    ),
    "licence": re.compile(r"(LICEN[CS]E|COPYING|COPYRIGHT|NOTICES?)(-\w+)?(\.txt)?"),
}
_LANGUAGES: dict[FileKind | None, Language] = {name: name for name in get_args(Language)}

# Build files take any prefix and suffix: Makefile.hip, rocm.Dockerfile, Dockerfile.rocm.py.
_BUILD_FILE = re.compile(
    r"(?i)(?<![a-z])(?:(?P<make>(?:gnu)?makefile|make(?=\.inc))|(?:docker|container)file)(?![a-z])"
)
_SURELY_BUILD_FILE = re.compile(
    r"(GNUm|M)akefile|makefile\.(?!py$)|(Docker|Container)file|(.*[._-])?[Mm]ake\.inc"
)
_INTERPRETER = re.compile(rb"#!.*?\b(python|(?:ba|da|k)?sh|zsh|perl|ruby|node|make)[\d.]*(?!\S)")
_BY_INTERPRETER: dict[bytes, FileKind] = {
    b"python": "python",
    b"zsh": "settings",
    b"perl": "perl",
    b"ruby": "ruby",
    b"node": "java",
    b"make": "make",
}

# What the text of each kind shows, where a name can mean several.
_SIGNS: dict[FileKind, bytes] = {
    "c": rb'^[ \t]*(#[ \t]*(include|import)[ \t]*[<"]|#(define|if|pragma)|/[/*])|[\w)\]}];\r?$',
    "make": rb"^(ifn?(eq|def)\b|-?include [^'\"]|[\w.]+[ \t]*[:+?]?=.*(?<![;,\r])\r?$|\S+:.*\n\t)",
    "docker": rb"^(FROM|ARG|RUN|COPY|ENV) [^=]",
    "python": rb"^(import \w|from [\w.]+ import |def \w|class \w)",
    "perl": rb"^(#|use \w|my [$@%])",
    "settings": rb"^(#|\[[\w:. -]+\]\r?$|import \w)",
    "java": rb"^[ \t]*(/[/*]|#(include|define|pragma))|\bkernel void\b",
}
# The signs of what else goes by these suffixes: MATLAB, assembly, Fortran, PHP, Lisp, Prolog.
_FOREIGN = re.compile(rb"(?m)^(%[ %]|;|![ !]|<\?php|function\b|\(defun|:- |[ \t]*\.macro\b)")
_AMBIGUOUS: dict[str, tuple[FileKind, ...]] = {
    "inc": ("c", "make"),
    "m": ("c",),
    "cl": ("java",),
    "pl": ("perl",),
    "cfg": ("settings",),
}
_SAMPLE_BYTES = 20_000

# In a program, only a tag before all code counts: a later one may be in a string.
_OPENS_WITH_TAG = re.compile(rb"(?:\s|(?:#|//)[^\n]*|(?s:/\*.*?\*/))*+\{[{%#]")
_HAS_TAG = re.compile(rb"(?m)^[ \t]*\{(\{|%|#)|^[ \t-]*[\w./-]+:[ \t]+\{\{")
_OPENS_WITH_PLACEHOLDER = re.compile(rb"@\w+@|\$\{?\w")


def language_of(path: str, data: bytes | None = None) -> Language | None:
    """The language to parse a file as. None for a template, which is valid in none."""
    return None if path.endswith(".in") else _LANGUAGES.get(kind_of(path, data))


def kind_of(path: str, data: bytes | None = None) -> FileKind | None:
    """None if it is unsure. `data` is the whole file; without it, the name's usual meaning holds.

    A file such as `config.h.in` has the kind of the file that is made from it.
    """
    name = path.rpartition("/")[2]
    if not data:
        return _kind_by_name(name)
    sample = data[:_SAMPLE_BYTES].removeprefix(BOM)
    kind = _untemplated_kind(name.removesuffix(".in"), sample)
    if not sample or kind in ("data", "json", "markdown", "licence"):
        return kind
    has_tags = _HAS_TAG.search if kind in ("yaml", "html", "xml") else _OPENS_WITH_TAG.match
    # The placeholder may stand for a line that must be first, such as a shebang.
    hides_top = name.endswith(".in") and kind != "cmake" and _OPENS_WITH_PLACEHOLDER.match(sample)
    return "template" if hides_top or has_tags(sample) else kind


@cache
def _kind_by_name(name: str) -> FileKind | None:
    return _untemplated_kind(name.removesuffix(".in"), None)


def _untemplated_kind(name: str, sample: bytes | None) -> FileKind | None:
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    kind = _BY_SUFFIX.get(suffix)
    if kind in ("data", "json", "markdown", "rst", "template"):
        return kind
    if named := next((each for each, names in _BY_NAME.items() if names.fullmatch(name)), None):
        return named
    if sample and kind in (None, "shell") and (found := _INTERPRETER.match(sample)):
        return _BY_INTERPRETER.get(found[1], "shell")
    if build_file := _BUILD_FILE.search(name):
        build: FileKind = "make" if build_file["make"] else "docker"
        if kind is None or _is_build_file(name, sample, build, kind):
            return build
    if not sample or suffix not in _AMBIGUOUS:
        return kind
    shown = [each for each in _AMBIGUOUS[suffix] if _shows(each, sample)]
    return shown[0] if len(shown) == 1 and not _FOREIGN.search(sample) else None


def _is_build_file(name: str, sample: bytes | None, build: FileKind, by_suffix: FileKind) -> bool:
    """Makefile.hip is one, and so may rocm_makefile.hip be; gen_dockerfile.py is a program."""
    is_surely_named = bool(_SURELY_BUILD_FILE.match(name))
    if not sample or by_suffix not in ("c", "python"):
        return is_surely_named
    is_program = _shows(by_suffix, sample)
    if is_program == _shows(build, sample):
        return is_surely_named
    # Python's assignments look like make's.
    return not is_program and (is_surely_named or (by_suffix, build) != ("python", "make"))


def _shows(kind: FileKind, sample: bytes) -> bool:
    return bool(re.search(_SIGNS[kind], sample, re.MULTILINE))
