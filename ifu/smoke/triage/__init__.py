"""From a failed step's output to what broke, and where. Pure."""
