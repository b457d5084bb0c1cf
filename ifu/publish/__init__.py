"""The pull request, its statuses and the scheduled run."""
