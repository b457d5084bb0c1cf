"""Choose what to merge, and check it against the traps of history."""
