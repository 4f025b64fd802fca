"""Makes, compares, merges and removes git worktrees."""
