"""Compiled loops over debug information."""
