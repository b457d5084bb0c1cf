# The runner needs ROCm, PyTorch for ROCm, and TransformerEngine's Python requirements.
smoke:
  steps:
    - name: hipify
      runner: cpu
      image: ""
      timeout: 600
      requires: |
        [ -d 3rdparty/hipify_torch/hipify_torch ] ||
          { echo "The submodule 3rdparty/hipify_torch is not checked out."; false; }
      # Older trees have no script of their own: their CMake files call hipify_torch directly.
      run: |
        te=$PWD/transformer_engine
        for folder in "$te/common" "$te/pytorch/csrc"; do
          if [ -f build_tools/hipify/hipify.py ]; then
            python3 build_tools/hipify/hipify.py hipify --src-dir "$folder" \
              --hipify-result "$IFU_SCRATCH/hipify.json"
          else
            python3 3rdparty/hipify_torch/hipify_cli.py --project-directory "$folder" \
              --header-include-dirs "[$te/common/include;$folder]" \
              --ignores '[*/amd_detail/*;*/aotriton/*;*/ck_fused_attn/*]' \
              --custom-map-json hipify_custom_map.json --dump-dict-file "$IFU_SCRATCH/hipify.json"
          fi
        done
      hipify:
        folders: [transformer_engine/common, transformer_engine/pytorch/csrc]
        # Built and included only for CUDA.
        skip:
          - transformer_engine/pytorch/csrc/userbuffers/
          - transformer_engine/pytorch/csrc/comm_gemm_overlap.h
        only_new: true

    # Into the job's own folder, so that the runner's Python stays as it is.
    - name: build
      timeout: 14400
      requires: |
        [ -x "${ROCM_PATH:-/opt/rocm}/bin/hipcc" ] || command -v hipcc ||
          { echo "ROCm is not installed."; false; }
      run: python3 -m pip install -v --no-build-isolation --no-deps --target "$IFU_SCRATCH/site" .
      env: {NVTE_FRAMEWORK: pytorch, NVTE_USE_ROCM: "1", NVTE_ROCM_ARCH: "{arch}"}

    # From another folder, or Python would find the sources instead of the build.
    - name: import
      gpu: true
      needs: build
      timeout: 600
      run: |
        cd tests
        PYTHONPATH="$IFU_SCRATCH/site" python3 -c 'import transformer_engine.pytorch'

    - name: test
      gpu: true
      needs: build
      timeout: 3600
      run: |
        cd tests/pytorch
        PYTHONPATH="$IFU_SCRATCH/site" python3 -m pytest -q --junitxml=ifu-junit.xml \
          test_deferred_init.py test_jit.py test_recipe.py test_gqa.py test_fused_rope.py
      junit: tests/pytorch/ifu-junit.xml
