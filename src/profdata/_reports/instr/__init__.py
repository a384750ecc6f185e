"""Reports on instrumentation profiles."""
