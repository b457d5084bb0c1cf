"""Which files ROCm builds or runs, and the lists that say so."""
