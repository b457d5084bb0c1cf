"""What is still open on an IFU branch, and the answers that people give."""
