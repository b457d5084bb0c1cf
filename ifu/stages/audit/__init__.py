"""Give the audit a merge to read."""
