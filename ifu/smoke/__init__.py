"""Build and test one commit on a runner, and explain a failure."""
