# A working config for ROCm's fork of TransformerEngine. Copy it to the fork's top folder, or let
# `ifu init` write one. `ifu rules check` validates it, and `ifu report` tries it.
version: 1

# The preset has the guard names, merge rules, formatters, audit settings and smoke steps.
extends: transformer-engine

upstream:
  url: https://github.com/NVIDIA/TransformerEngine.git
  ref: main                    # a branch, a tag, a commit, or a pattern such as "v2.*"

fork:
  remote: origin
  branch: dev

# The first rule that matches a path wins, and these come before the preset's.
rules:
  # The fork's README describes ROCm throughout, so a person reads each conflict in it.
  - paths: ["/README.rst"]
    use: [header, same-change]
    propose: [take-fork, keep-both]

# Fixes port what merged cleanly. `use` commits a kind once it is verified, `propose` waits for a
# person, and `leave` keeps it out of `ifu fix --all` too.
fixes:
  - paths: ["/examples/"]
    leave: [twin]

# ifu reads how the fork ports from its files, and `ifu profile` shows what it found. Correct it here.
# profile:
#   builds: {not_built: ["/benchmarks/"]}
#   twins: {deny: [{twin: "/tests/"}]}

# These keep the fork's version even where they merge cleanly: a pushed workflow would run on the
# fork's runners with its secrets. This file is always withheld too.
withhold: [".github/workflows/**"]

# A model drafts what the rules leave, for `ifu assist`. Nothing is called unless one is named here.
# assist:
#   endpoint: {url: "http://127.0.0.1:8000/v1", model: NAME, key_env: IFU_MODEL_KEY}

# The preset's smoke steps run on this machine, unless a runner is named.
# smoke:
#   runner: {type: slurm, host: LOGIN_NODE, partition: mi300, gres: "gpu:1"}

# The token comes from GITHUB_TOKEN or GH_TOKEN.
pr:
  forge: github
  api: https://api.github.com
  repo: ROCm/TransformerEngine
  labels: [IFU]
