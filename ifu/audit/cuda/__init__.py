"""What only CUDA has, and where ROCm reaches it."""
