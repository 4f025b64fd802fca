"""Agents on other machines, reached through the user's own SSH set-up."""
