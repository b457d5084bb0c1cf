"""How this fork ports, read from its difference from upstream. Pure."""
