"""One file for each kind of fix. Pure."""
