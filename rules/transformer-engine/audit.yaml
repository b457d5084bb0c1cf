audit:
  cuda_only_paths:
    - transformer_engine/paddle/
    - tests/paddle/
    - examples/paddle/
    - transformer_engine/common/fused_attn/
    - docs/
  test_lists: [ci/*.sh]
