"""Stamp headers in a merge, or on request."""
