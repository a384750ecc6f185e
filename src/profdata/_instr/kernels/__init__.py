"""Compiled loops over instrumentation records."""
