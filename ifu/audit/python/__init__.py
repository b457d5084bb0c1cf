"""What a name or an import means in Python."""
