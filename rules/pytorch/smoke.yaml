# The runner needs ROCm, and PyTorch's requirements for building and testing.
smoke:
  steps:
    - name: hipify
      runner: cpu
      image: ""
      timeout: 1800
      requires: "[ -f tools/amd_build/build_amd.py ]"
      run: python3 tools/amd_build/build_amd.py
      hipify: {only_new: true}

    # Into the job's own folder, so that the runner's Python stays as it is.
    - name: build
      timeout: 28800
      requires: |
        [ -x "${ROCM_PATH:-/opt/rocm}/bin/hipcc" ] || command -v hipcc ||
          { echo "ROCm is not installed."; false; }
      run: python3 -m pip install -v --no-build-isolation --no-deps --target "$IFU_SCRATCH/site" .
      env: {USE_ROCM: "1", USE_CUDA: "0", BUILD_TEST: "0", PYTORCH_ROCM_ARCH: "{arch}"}

    # From another folder, or Python would find the sources instead of the build.
    - name: import
      gpu: true
      needs: build
      timeout: 600
      run: |
        cd test
        PYTHONPATH="$IFU_SCRATCH/site" python3 -c '
        import torch
        assert torch.version.hip, "this torch was not built for ROCm"
        assert torch.ones(8, device="cuda").sum().item() == 8'

    - name: test
      gpu: true
      needs: build
      timeout: 7200
      run: |
        cd test
        PYTHONPATH="$IFU_SCRATCH/site" python3 -m pytest -q --junitxml=ifu-junit.xml test_torch.py
      env: {PYTORCH_TEST_WITH_ROCM: "1", PYTORCH_TESTING_DEVICE_ONLY_FOR: cuda}
      junit: test/ifu-junit.xml
