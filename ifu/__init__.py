"""Integrate From Upstream."""

__version__ = "0.2.1"
