"""What `ifu init` learns from a fork, and the config that it writes."""
