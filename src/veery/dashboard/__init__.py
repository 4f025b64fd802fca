"""The dashboard. It holds no logic of its own: its actions run veery's commands."""
