# Sourced by scripts/run and scripts/test. `ensure_venv [EXTRA]` makes .venv match the lock file.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

ensure_venv() {
  local extra=${1:-} python=${PYTHON:-python3} stamp wanted
  stamp="$root/.venv/installed$extra"
  wanted="$root $(cat "$root/pyproject.toml" "$root/requirements.lock" | cksum)"
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "ifu needs Python 3.11 or newer. Name one with PYTHON=/path/to/python." >&2
    exit 2
  fi
  echo "Setting up $root/.venv" >&2
  "$python" -m venv "$root/.venv"
  "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --constraint "$root/requirements.lock" --editable "$root${extra:+[$extra]}" >&2
  # pip compiles no editable package, and Python may be set not to keep what it compiles.
  "$root/.venv/bin/python" -m compileall -q "$root/ifu" >&2
  echo "$wanted" >"$stamp"
}
