"""From the audit's remedies to verified, committed fixes."""
