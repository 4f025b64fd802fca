"""Brings a conversation back as a worker."""
