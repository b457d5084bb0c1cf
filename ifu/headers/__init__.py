"""AMD copyright headers."""
