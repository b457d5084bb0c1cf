"""What ROCm builds, read from build files and includes."""
