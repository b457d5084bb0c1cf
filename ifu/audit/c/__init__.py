"""What a name or an include means in C, C++ and CUDA."""
