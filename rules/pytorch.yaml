# ROCm's fork of PyTorch.
extends: [rocm, pytorch/merge.yaml, pytorch/audit.yaml, pytorch/smoke.yaml]
headers:
  enabled: false
