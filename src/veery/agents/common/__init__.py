"""What several programs share. A look at a fleet of Claude Code alone loads none of it."""
