# ROCm's fork of NVIDIA TransformerEngine.
extends:
  - rocm
  - transformer-engine/merge.yaml
  - transformer-engine/audit.yaml
  - transformer-engine/smoke.yaml
