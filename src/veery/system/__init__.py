"""One door each to files, processes, tmux and git. Paths are strings: `pathlib` is slow."""
