"""What lets agents see each other: activity, overlaps and the team."""
