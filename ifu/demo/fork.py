"""Write the demo's two repositories."""

from pathlib import Path

import msgspec
import yaml

from ifu.git.repo import Repo
from ifu.model.value import Value

# ROCm's own compiler knows where its libraries are. A distribution's clang may have to be told.
_COMPILER = """\
PATH="$PATH:${ROCM_PATH:-/opt/rocm}/bin"
cxx=$(type -P amdclang++ clang++-19 clang++ | sed -n 1p) || true
hip=("$cxx" -x hip --offload-arch="$IFU_ARCH" -O2 -fPIC -std=c++17 -DUSE_ROCM)
[ -d "${ROCM_PATH:-/opt/rocm}" ] || hip+=(--rocm-path=/usr)
"""
_CAN_COMPILE = """\
echo '#include <hip/hip_runtime.h>' | "${hip[@]}" --offload-device-only -E - >/dev/null ||
  { echo "No HIP compiler for $IFU_ARCH is installed."; false; }
"""
_COMPILE = """\
shopt -s globstar
for file in **/*.hip; do
  echo "Compiling $file for $IFU_ARCH"
  "${hip[@]}" -Isrc -Iinclude -c "$file" -o "$file.o"
done
"""
_LOAD = """\
shopt -s globstar
"$cxx" --hip-link -shared **/*.hip.o -o kernels.so
python3 -c 'import ctypes; ctypes.CDLL("./kernels.so")'
"""


class _StoryCommit(Value, frozen=True):
    subject: str
    files: dict[str, str] = msgspec.field(default_factory=dict)
    edits: tuple[tuple[str, str, str], ...] = ()


def generate(folder: Path) -> Path:
    """Returns the fork's clone. Its upstream lies beside it."""
    text = Path(__file__).with_name("story.yaml").read_bytes()
    story = msgspec.yaml.decode(text, type=dict[str, list[_StoryCommit]])
    upstream, fork = Repo.create(folder / "upstream", "main"), Repo.create(folder / "fork", "dev")
    _commit_all(upstream, "Upstream", story["base"])
    fork.git("fetch", "--quiet", str(upstream.path), "main")
    fork.git("reset", "--quiet", "--hard", "FETCH_HEAD")
    config = {
        "extends": "rocm",
        "upstream": {"url": str(upstream.path), "ref": "main"},
        "fork": {"branch": "dev"},
        "fixes": [{"paths": "rocm/", "use": ["twin", "rename"]}],
        "smoke": {"steps": demo_steps()},
    }
    adopt = _StoryCommit("Adopt ifu", {"ifu.yaml": yaml.safe_dump(config, sort_keys=False)})
    _commit_all(fork, "ROCm fork", [*story["fork"], adopt])
    _commit_all(upstream, "Upstream", story["upstream"])
    return fork.path


def _commit_all(repo: Repo, author: str, commits: list[_StoryCommit]) -> None:
    settings = {"user.name": author, "user.email": "demo@example.invalid", "core.autocrlf": "false"}
    options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    for commit in commits:
        for name, text in commit.files.items():
            (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
            (repo.path / name).write_text(text)
        for name, old, new in commit.edits:
            (repo.path / name).write_text((repo.path / name).read_text().replace(old, new, 1))
        repo.git(*options, "add", "--all", "--force")
        repo.git(*options, "commit", "--quiet", "--no-gpg-sign", "-m", commit.subject)


def demo_steps() -> list[dict[str, object]]:
    """Ready to be written as `smoke.steps`, for a fork with its `.cu` files under `src/`."""
    return [
        {"name": "hipify", "hipify": {"tool": "torch", "folders": ["src"]}, "timeout": 120},
        {
            "name": "compile",
            "requires": _COMPILER + _CAN_COMPILE,
            "run": _COMPILER + _COMPILE,
            "timeout": 300,
        },
        {"name": "load", "gpu": True, "needs": ["compile"], "run": _COMPILER + _LOAD},
    ]
