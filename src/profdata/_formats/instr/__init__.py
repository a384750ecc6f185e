"""Raw, indexed and text instrumentation profiles."""
