guards:
  c:
    hip: [__HIP_PLATFORM_AMD__, USE_ROCM, __HIP_PLATFORM_HCC__]
  python:
    hip: [IS_HIP_EXTENSION, is_hip_extension, rocm_build, torch.version.hip, TEST_WITH_ROCM]
  cmake:
    hip: [USE_ROCM]
    cuda: [USE_CUDA]
