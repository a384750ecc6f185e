"""Reports on sample profiles."""
