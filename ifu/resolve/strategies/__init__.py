"""One file for each strategy. It ends in a `Strategy`, whose name is a line of `StrategyName`."""
