# What hipifies and compiles for gfx942 with no GPU.
debian clang-19 clang-tools-19 lld-19 libamdhip64-dev
conda device-libs --no-deps rocm-device-libs=6.4.3
# Only torch's hipify package is kept: it runs without the rest of torch.
if [ ! -d "$services/torch/torch/utils/hipify" ]; then
  download=$(mktemp -d "$services/torch.XXXXXX")
  python3 -m pip download --quiet --no-deps --dest "$download" torch==2.13.0
  python3 - "$download" <<'END'
import pathlib, sys, zipfile

wheel = next(pathlib.Path(sys.argv[1]).glob("*.whl"))
with zipfile.ZipFile(wheel) as archive:
    wanted = [name for name in archive.namelist() if name.startswith("torch/utils/hipify/")]
    archive.extractall(sys.argv[1], wanted)
wheel.unlink()
END
  rm -rf "$services/torch"
  mv "$download" "$services/torch"
fi
