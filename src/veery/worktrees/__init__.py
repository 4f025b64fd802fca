"""Creates, compares, merges and removes git worktrees."""
