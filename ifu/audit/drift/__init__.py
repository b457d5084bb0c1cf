"""The parts of `api-drift`: what upstream changed, against the lines that the fork wrote."""
