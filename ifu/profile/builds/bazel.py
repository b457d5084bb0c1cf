"""Read a Bazel BUILD file. Starlark is close enough to Python for `ast`."""

import ast
import re

from ifu.config.guards import GuardSettings
from ifu.profile.builds.listing import BuildListing, ListEntry, located, only_on
from ifu.profile.builds.scripts import ScriptReader
from ifu.profile.builds.switches import BOTH, CUDA, HIP, NEITHER, Platforms
from ifu.profile.builds.tree import ListFiles
from ifu.syntax.python.clauses import last_name

_CHOICE = re.compile(r"if_(not_)?(cuda|rocm|hip)(?:_is_configured)?")
_RULE = re.compile(r"(?:cuda|rocm|hip)_(?:library|binary|test)")
_TAGS = {"cuda_only": CUDA, "no_rocm": CUDA, "rocm_only": HIP, "no_cuda": HIP}


def read_bazel(tree: ListFiles, path: str, guards: GuardSettings) -> BuildListing:
    return _BazelReader(tree, path, guards).read()


def _named_in(label: str) -> Platforms:
    """The platforms that a `select` key asks for."""
    words = set(re.split(r"[^a-z]+", label.lower()))
    named = (CUDA if "cuda" in words else NEITHER) | (HIP if words & {"rocm", "hip"} else NEITHER)
    return BOTH if not named or words & {"no", "not", "without"} else named


class _BazelReader(ScriptReader):
    def locate(self, text: str) -> str:
        package, _, name = text.rpartition(":")
        return located(package.removeprefix("//") or self.folder, name)

    def call(self, node: ast.Call) -> list[ListEntry]:
        name, keywords = last_name(node.func), {each.arg: each.value for each in node.keywords}
        arguments = [*node.args, *keywords.values()]
        if choice := _CHOICE.fullmatch(name):
            taken = CUDA if (choice[2] == "cuda") != bool(choice[1]) else HIP
            arms = zip((taken, BOTH - taken), arguments, strict=False)
            return [item for on, arm in arms for item in only_on(on, self.items(arm))]
        if name == "select" and arguments and isinstance(arguments[0], ast.Dict):
            return self._select(arguments[0])
        if name == "glob" and arguments:
            excluded = self.items(keywords["exclude"]) if "exclude" in keywords else []
            return self.less(self.items(arguments[0]), excluded)
        if name in ("exports_files", "filegroup", "load"):
            return []
        tags = self.items(keywords["tags"]) if "tags" in keywords else []
        on = BOTH.intersection(*(_TAGS.get(tag.text.replace("-", "_"), BOTH) for tag in tags))
        # Alone, a `cuda_library` may well be what ROCm builds too.
        if _RULE.fullmatch(name) and re.search(rb"\n(?:rocm|hip)_library\(", self._data):
            on &= _named_in(name)
        return only_on(on, (item for each in arguments for item in self.items(each)))

    def _select(self, choices: ast.Dict) -> list[ListEntry]:
        labels = [ast.unparse(key) if key else "" for key in choices.keys]
        claimed = [on for on in map(_named_in, labels) if on != BOTH]
        rest = BOTH.difference(*claimed)
        return [
            item
            for label, value in zip(labels, choices.values, strict=True)
            for item in only_on(
                rest if "conditions:default" in label else _named_in(label), self.items(value)
            )
        ]
