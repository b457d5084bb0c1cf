"""A generated fork, for `ifu demo`."""
