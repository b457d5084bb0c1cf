"""What history can tell a strategy about a conflict."""
