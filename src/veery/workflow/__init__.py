"""Where the work in each worktree stands: its step, its phase and who works on it."""
