"""A model drafts what the rules leave, ifu verifies it, and a person reviews it."""
