"""Which language a file is written in, by its name."""

from typing import Literal

Language = Literal["c", "python", "cmake", "yaml", "json", "toml", "shell"]

_SUFFIXES: dict[Language, str] = {
    "c": "c cc cpp cxx h hh hpp hxx cu cuh hip inc inl ipp tpp m mm",
    "python": "py pyi",
    "cmake": "cmake",
    "yaml": "yaml yml",
    "json": "json",
    "toml": "toml",
    "shell": "sh bash",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> Language | None:
    """`c` stands for the whole family: C, C++, CUDA and HIP."""
    name = path.rpartition("/")[2]
    if name == "CMakeLists.txt":
        return "cmake"
    _, dot, suffix = name.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None
