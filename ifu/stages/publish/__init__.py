"""The branch on the forge, and its pull request."""
