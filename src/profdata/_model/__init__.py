"""One in-memory form for each family of profiles, whatever its version or encoding."""
