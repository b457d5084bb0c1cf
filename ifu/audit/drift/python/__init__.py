"""API drift in Python. `breakage` is the way in."""
