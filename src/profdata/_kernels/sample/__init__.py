"""Loops over sample profiles."""
