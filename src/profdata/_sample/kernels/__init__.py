"""Compiled loops over sample tables."""
