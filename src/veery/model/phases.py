"""The phases of a timeline. Each has a shape of its own, for terminals without colour."""

SHAPES = {
    "working": "█",
    "blocked": "▓",
    "failed": "▚",
    "limited": "▞",
    "done": "▒",
    "queued": "─",
    "idle": "░",
}
