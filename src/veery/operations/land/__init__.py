"""Takes agents' work all the way to its base: wait, commit, merge, check, move, clean up."""
