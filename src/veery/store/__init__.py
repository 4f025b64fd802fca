"""What veery keeps in its state folder. Every format carries a version."""
