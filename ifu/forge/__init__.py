"""GitHub and Gitea. The only code that imports httpx."""
