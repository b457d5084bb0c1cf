"""The smoke steps of `ifu demo`. They use the real tools, and are not run without them."""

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
