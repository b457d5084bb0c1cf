"""Checks for what a merge broke without a conflict."""
