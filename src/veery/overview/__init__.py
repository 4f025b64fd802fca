"""The fleet as the surfaces show it: with what the features add to it."""
