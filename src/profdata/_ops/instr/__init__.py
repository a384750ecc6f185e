"""Steps on instrumentation profiles."""
