audit:
  upstream_port: [amd, amd_*, Dockerfile.rocm*, Dockerfile_rocm*]
  retired_guards: {__HIP_PLATFORM_HCC__: __HIP_PLATFORM_AMD__}

  families:
    - {name: cuDNN, names: ["cudnn[A-Z]*", CUDNN_*, cudnn_frontend], includes: [cudnn*], imports: cudnn}
    - {name: cuSolverMp, names: [cusolverMp*, CUSOLVERMP_*], includes: [cusolverMp*, cal.h]}
    - {name: cuBLASMp, names: [cublasMp*, CUBLASMP_*], includes: cublasmp*}
    - {name: TMA, names: [CUtensorMap*, cuTensorMap*, CU_TENSOR_MAP_*, cp_async_bulk*]}
    - {name: NVSHMEM, names: [nvshmem_*, nvshmemx_*], includes: nvshmem*}
    - {name: CUTLASS, names: [cutlass, CUTLASS_*], includes: [cutlass/*, cute/*], imports: cutlass}
    - {name: NVML, names: ["nvml[A-Z]*"], includes: nvml.h, imports: pynvml}
    - {name: multicast memory, names: [cuMulticast*, CUmulticast*]}
    - {name: thread block clusters, names: [cudaLaunchAttributeCluster*, this_cluster]}
    - {name: libcu++, includes: [cuda/barrier, cuda/pipeline, cuda/ptx, cuda_pipeline*]}
    - {name: NVIDIA's Python packages, imports: [nvidia, cuda, tensorrt, nvfuser]}

  # A pattern that starts with plain text is found many times faster, hence the look-behinds.
  hazards:
    - name: ballot-mask
      pattern:
        - '_sync\s*\(\s*0[xX][fF]{8}[uU]?\b'
        - 'int(?<!long int)(?:32_t)? +\w+ *= *__(?:ballot|activemask)'
        - 'unsigned +\w+ *= *__(?:ballot|activemask)'
        - 'FULL_(?:WARP_)?MASK(?: +| *= *)\(?0[xX][fF]{8}[uU]?\b'
        - '__popc\s*\(\s*__(?:ballot|activemask)'
      message: A lane mask has 32 bits here, but a wavefront on gfx942 has 64 lanes.
      fix: Use a 64-bit mask on HIP, or an intrinsic that takes a width.
    - name: warp-size
      pattern:
        - 'arp(?:_?[sS]ize|(?<=[eE]r_warp)|(?<=PerWarp))\w*(?:\s*==?\s*|[ {(]+)32\b'
        - 'ARP(?:_?SIZE|(?<=PER_WARP))\w*(?:\s*==?\s*|[ {(]+)32\b'
        - 'threadIdx\.x\s*(?:[%/]\s*32|&\s*(?:31|0x1[fF])|>>\s*5)\b'
      message: This takes a warp to have 32 threads, but a wavefront on gfx942 has 64.
      fix: Use `warpSize`, or pass 32 as the width of each shuffle.
    - name: inline-ptx
      # PTX has dotted opcodes, which tells it from AMD's assembly and from the host's.
      pattern: 'asm(?<![a-z]asm)(?:__)?\s*(?:volatile|__volatile__)?\s*\(\s*"(?:\s|\\[nt]|")*(?:[{@]|\.reg|[a-z][a-z0-9]*\.[a-z"]|(?:trap|exit|brkpt);)'
      fails: true
      message: Inline PTX does not assemble for AMD GPUs.
      fix: Guard it, and write the HIP arm in C++.
    - name: fp8-max
      pattern:
        - '448(?<![\w.]448)\.0*[fF]?(?![\w.])'
        - '448(?<![\w.]448)\b.*(?i:fp8|e4m3)'
        - '8(?<=[fF][pP]8).*\b448\b(?!\.)'
        - '4(?<=[eE]4)[mM]3.*\b448\b(?!\.)'
      message: 448 is the FP8 E4M3 maximum on NVIDIA GPUs, but gfx942 has 240.
      fix: Take the maximum from the FP8 type in use.
    - name: fp8-format
      pattern: 'float8_e(?:4m3fn|5m2)\b'
      message: This is NVIDIA's FP8 format, but gfx942 computes in the FNUZ one.
      fix: Choose the type by platform.
    - name: cuda-toolkit
      pattern: ['CUD(?:A|NN)::\w', 'find_package\s*\(\s*CUD(?:A|NN)', 'LANGUAGES[ A-Z]* CUDA\b']
      paths: [CMakeLists.txt, "*.cmake"]
      message: ROCm's build has no CUDA toolkit.
      fix: Move this into the CUDA arm.
    - name: cuda-library
      pattern: 'lib(?<=["''/]lib)(?:cudnn|nvrtc|cublas|cudart|cuda)\w*\.(?:so|[{*])'
      strings: true
      paths: "*.py"
      message: This loads a library that a ROCm system does not have.
      fix: Load it only on CUDA.
    - name: compute-capability
      # Below 8.9, a test only asks for a recent GPU, and AMD's pass it rightly.
      pattern:
        - '_capability\w*(?:\([^()\n]*\))?(?:\[0\])?\s*(?:[<>]=?|[=!]=)\s*\(?\s*(?:9|1\d|8[,. ]*9)'
        - 'sm_(?:arch|major|version)\w*(?:\([^()\n]*\))?\s*(?:[<>]=?|[=!]=)\s*(?:9|1\d|89)'
        - 'major(?<=[.>]major)(?<!info\.major)(?<!version\.major)\s*(?:[<>]=?|[=!]=)\s*(?:9|1\d)'
        - '_capability\w*(?:\([^()\n]*\))?\[0\]\s*(?:>|<=)\s*8\b'
        - 'major(?<=[.>]major)(?<!info\.major)(?<!version\.major)\s*(?:>|<=)\s*8\b'
      message: This tests an NVIDIA compute capability, and gfx942 reports 9.4.
      fix: Decide what ROCm should do here, and test the platform first.
