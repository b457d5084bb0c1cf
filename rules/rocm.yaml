# Any ROCm fork of a CUDA project. The other presets build on it.
extends: [rocm/guards.yaml, rocm/merge.yaml, rocm/audit.yaml, rocm/port.yaml]
headers:
  enabled: true
  skip: [3rdparty/, third_party/, third-party/, thirdparty/, vendor/, external/, node_modules/]
