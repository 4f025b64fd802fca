"""Turns any program's hook events into a claim."""
