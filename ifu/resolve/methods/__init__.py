"""Ways to merge or to compare texts, on which the strategies build."""
