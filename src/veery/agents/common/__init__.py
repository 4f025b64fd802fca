"""What the programs share that have no presence file, and are read from log and display."""
