"""API drift in C, C++ and CUDA. `breakage` is the way in."""
