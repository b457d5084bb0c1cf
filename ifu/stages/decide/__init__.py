"""Run conflicts through the rules, with what history and commands can tell them."""
