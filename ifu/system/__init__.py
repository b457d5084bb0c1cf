"""Files, locks, processes and the environment of this machine."""
