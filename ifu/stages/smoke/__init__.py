"""Test commits on runners, and explain failures."""
