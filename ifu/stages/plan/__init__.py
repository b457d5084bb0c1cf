"""Which commits to merge, and from which base."""
