"""A searchable index of all programs' conversations. It is a cache, and can be deleted."""
