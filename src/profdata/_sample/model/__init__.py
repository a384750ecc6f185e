"""A sample profile in memory, whatever its encoding."""
