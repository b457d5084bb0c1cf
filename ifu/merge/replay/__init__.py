"""Redo past merges, and compare with what the maintainers did."""
