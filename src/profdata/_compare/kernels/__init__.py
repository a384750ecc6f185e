"""Compiled loops behind `diff` and `export`."""
