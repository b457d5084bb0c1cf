"""Conflicts as values, and the strategies that settle them."""
