"""Programs that the user describes in the config."""
