"""All that a user can do. An operation prints nothing, asks nothing, and raises VeeryError."""
