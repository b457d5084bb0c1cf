guards:
  python:
    hip: [is_hip_extension, rocm_build]
audit:
  cuda_only_paths:
    - transformer_engine/paddle/
    - tests/paddle/
    - examples/paddle/
    - transformer_engine/common/fused_attn/
    - docs/
  hipify_maps: [hipify_custom_map.json, build_tools/hipify/custom_map.json]
  test_lists: [ci/*.sh]
