"""Shares activity with colleagues, over a branch of the project's git remote."""
