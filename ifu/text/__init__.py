"""Lines, diffs, three-way merges and conflict markers. Pure."""
