"""The work of one side that a merge's result lacks."""
