"""Reading C, C++, CUDA and HIP."""
