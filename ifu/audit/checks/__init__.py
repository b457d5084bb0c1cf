"""One file for each check. Its `check(merged)` yields hits, and changes nothing."""
