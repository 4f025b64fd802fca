"""The true state of every coding agent that you run in tmux and git worktrees."""

__version__ = "0.2.0"
