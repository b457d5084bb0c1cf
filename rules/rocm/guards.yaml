guards:
  c:
    hip: [__HIP_PLATFORM_AMD__, USE_ROCM, __HIP_PLATFORM_HCC__, __HIPCC__, __HIP__, __HCC__]
  python:
    # A name also matches as a call, and after a dot: `is_rocm` covers `platform.is_rocm()`.
    hip:
      - IS_HIP_EXTENSION
      - torch.version.hip
      - TEST_WITH_ROCM
      - is_hip
      - is_rocm
  cmake:
    hip: [USE_ROCM]
    cuda: [USE_CUDA]
