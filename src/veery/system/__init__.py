"""One module each for files, processes, tmux and git. Paths are strings: `pathlib` is slow."""
