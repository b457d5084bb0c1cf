# The demo's history. A commit adds `files`, or makes `edits`: [path, old text, new text].
base:
  - subject: Add the scaling kernels
    files:
      src/scale.cu: |
        /*************************************************************************
         * Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
         ************************************************************************/

        #include <cuda_runtime.h>

        #include <cstdint>

        __device__ float warp_sum(float value) {
          for (int offset = warpSize / 2; offset > 0; offset /= 2) {
            value += __shfl_down_sync(0xffffffff, value, offset);
          }
          return value;
        }

        __global__ void scale(float *data, float factor, int count) {
          int index = blockIdx.x * blockDim.x + threadIdx.x;
          if (index < count) data[index] *= factor;
        }

        void launch_scale(float *data, float factor, int count, cudaStream_t stream) {
          scale<<<(count + 255) / 256, 256, 0, stream>>>(data, factor, count);
        }
      cuda/norm.cu: |
        // Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
        #include <cuda_runtime.h>

        __global__ void normalize_rows(float *rows, const float *norms, int width) {
          float *row = rows + blockIdx.x * width;
          float inverse_norm = 1.0f / norms[blockIdx.x];
          for (int column = threadIdx.x; column < width; column += blockDim.x) {
            row[column] *= inverse_norm;
          }
        }

        cudaError_t launch_normalize(float *rows, const float *norms, int height, int width) {
          normalize_rows<<<height, 128>>>(rows, norms, width);
          return cudaGetLastError();
        }
      include/tiling.h: |
        // Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
        #pragma once

        struct Tiling {
          int row_count;
          int tile_size;
        };

        inline int tiles_of(const Tiling &tiling) { return tiling.row_count / tiling.tile_size; }
      include/attention.h: |
        // Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
        #pragma once

        void attention_forward(const float *query, const float *key, float *out, int length);
      bindings/module.cpp: |
        // Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
        #include <pybind11/pybind11.h>

        #include "attention.h"

        PYBIND11_MODULE(engine_ext, m) {
          m.def("scale", &scale);
          m.def("attention_forward", &attention_forward);
          m.def("cudnn_version", &cudnn_version);
        }
      CMakeLists.txt: |
        # Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
        project(engine)

        add_library(engine src/scale.cu bindings/module.cpp)

        find_package(CUDAToolkit 11.8 REQUIRED)
        target_link_libraries(engine CUDA::cudart)
        target_sources(engine PRIVATE cuda/norm.cu)
      engine/layers.py: |
        # Copyright (c) 2022-2024, NVIDIA CORPORATION & AFFILIATES. All rights reserved.
        """Layers built on the kernels."""

        import math

        import engine_ext


        def scaled(tensor, width):
            return engine_ext.scale(tensor, 1 / math.sqrt(width))


        def block_size(length):
            """How many rows one block of threads takes."""
            return 128
      .github/workflows/build.yml: |
        on: push
        jobs:
          build:
            runs-on: ubuntu-22.04
            steps:
              - run: make

fork:
  - subject: Port the warp reduction to HIP
    edits:
      - - src/scale.cu
        - " * Copyright (c) 2022-2024, NVIDIA"
        - |2-
           * This file was modified for portability to AMDGPU
           * Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.
           * Copyright (c) 2022-2024, NVIDIA
      - - src/scale.cu
        - "    value += __shfl_down_sync(0xffffffff, value, offset);\n"
        - |
          #ifdef __HIP_PLATFORM_AMD__
              value += __shfl_down(value, offset, 64);  // a wavefront needs no mask
          #else
              value += __shfl_down_sync(0xffffffff, value, offset);
          #endif
      - [src/scale.cu, "#include <cstdint>\n", "#include <cstdint>\n#include <cstdio>\n"]
  - subject: Add the ROCm attention backend
    files:
      rocm/attention.cpp: |
        // Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.
        #include "attention.h"

        void attention_forward(const float *query, const float *key, float *out, int length) {
          for (int i = 0; i < length; ++i) out[i] = query[i] * key[i];
        }
      rocm/norm.hip: |
        // Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.
        #include <hip/hip_runtime.h>

        __global__ void normalize_rows(float *rows, const float *norms, int width) {
          float *row = rows + blockIdx.x * width;
          float inverse_norm = 1.0f / norms[blockIdx.x];
          for (int column = threadIdx.x; column < width; column += blockDim.x) {
            row[column] *= inverse_norm;
          }
        }

        hipError_t launch_normalize(float *rows, const float *norms, int height, int width) {
          normalize_rows<<<height, 256>>>(rows, norms, width);
          return hipGetLastError();
        }
      rocm/waves.hip: |
        // Copyright (c) 2024, Advanced Micro Devices, Inc. All rights reserved.
        #include "tiling.h"

        int waves_per_tile(const Tiling &tiling) { return (tiling.tile_size + 63) / 64; }
      .github/CODEOWNERS: |
        /engine/ @demo/python-team
        /bindings/ @demo/kernel-team
    edits:
      - - CMakeLists.txt
        - "find_package(CUDAToolkit 11.8 REQUIRED)\ntarget_link_libraries(engine CUDA::cudart)\n\
          target_sources(engine PRIVATE cuda/norm.cu)\n"
        - |
          if(USE_ROCM)
            target_sources(engine PRIVATE rocm/attention.cpp rocm/norm.hip rocm/waves.hip)
          else()
            find_package(CUDAToolkit 11.8 REQUIRED)
            target_link_libraries(engine CUDA::cudart)
            target_sources(engine PRIVATE cuda/norm.cu)
          endif()
      - - bindings/module.cpp
        - "  m.def(\"cudnn_version\", &cudnn_version);\n"
        - |
          #ifndef USE_ROCM
            m.def("cudnn_version", &cudnn_version);
          #endif
  - subject: Use larger blocks on MI300
    edits:
      - [engine/layers.py, "return 128", "return 256"]

upstream:
  - subject: Update the copyright years
    edits:
      - [src/scale.cu, 2022-2024, 2022-2025]
  - subject: Reduce over the active lanes only
    edits:
      - [src/scale.cu, "0xffffffff", "__activemask()"]
      - [src/scale.cu, "#include <cstdint>\n", "#include <cstdint>\n#include <limits>\n"]
  - subject: Require CUDA 12
    edits:
      - [CMakeLists.txt, "11.8", "12.0"]
  - subject: Add causal masking to attention
    edits:
      - [include/attention.h, "int length)", "int length,\n                       bool causal)"]
  - subject: Report whether cuDNN has flash attention
    edits:
      - - bindings/module.cpp
        - "&cudnn_version);\n"
        - "&cudnn_version);\n  m.def(\"cudnn_has_flash\", &cudnn_has_flash);\n"
  - subject: Choose the block size by length
    edits:
      - [engine/layers.py, "return 128", "return min(length, 64)"]
  - subject: Never divide by a norm of zero
    edits:
      - [cuda/norm.cu, "/ norms[blockIdx.x]", "/ fmaxf(norms[blockIdx.x], 1e-12f)"]
  - subject: Say what a tile's size counts
    edits:
      - [include/tiling.h, "int tile_size", "int tile_rows"]
      - [include/tiling.h, "tiling.tile_size", "tiling.tile_rows"]
  - subject: Build on Ubuntu 24.04
    edits:
      - [.github/workflows/build.yml, ubuntu-22.04, ubuntu-24.04]
