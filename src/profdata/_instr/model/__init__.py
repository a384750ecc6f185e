"""An instrumentation profile in memory, whatever its version or encoding."""
