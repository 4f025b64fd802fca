"""Plain data and pure functions. Records are named tuples: they import fastest."""
