"""Loops over instrumentation records."""
