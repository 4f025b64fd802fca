"""Edits the parts of a settings file that several programs lay out alike."""
