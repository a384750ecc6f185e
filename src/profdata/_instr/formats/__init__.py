"""The raw and text encodings of instrumentation profiles."""
