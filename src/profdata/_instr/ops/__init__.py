"""Steps that turn instrumentation profiles into other profiles, or compare them."""
