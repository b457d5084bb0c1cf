"""What is open on an IFU branch, and how people settle it."""
