"""The dashboard. It holds no logic of its own: its keys call operations."""
