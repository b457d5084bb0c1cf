"""What follows the landing."""
