audit:
  cuda_only_paths: [third_party/, aten/src/ATen/cudnn/, aten/src/ATen/native/cudnn/]
  companions:
    - {pin: .ci/docker/ci_commit_pins/triton.txt, follower: .ci/docker/ci_commit_pins/triton-rocm.txt}
