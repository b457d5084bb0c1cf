"""What reports show beyond the result: history, context and links."""
