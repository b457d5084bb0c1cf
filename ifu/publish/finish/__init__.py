"""What follows once an IFU has landed."""
