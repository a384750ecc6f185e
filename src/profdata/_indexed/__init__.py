"""The indexed file format, which instrumentation and memory profiles share."""
