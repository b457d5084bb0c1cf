"""Conflicts in, decisions out: strategies, gates, ranking and verification. Pure."""
