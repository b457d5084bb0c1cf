"""One Report, and its renderers."""
