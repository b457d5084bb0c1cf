"""What the two sides' commits say about a merge."""
