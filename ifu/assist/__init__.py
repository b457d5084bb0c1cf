"""Have a model draft what is left: briefs, two back ends, and the loop."""
