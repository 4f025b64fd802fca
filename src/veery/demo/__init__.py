"""`veery demo`: simulated agents in a throw-away home, read by the real status code."""
