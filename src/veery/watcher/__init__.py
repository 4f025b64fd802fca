"""Pushes the state to where people look. No answer of veery depends on it."""
