"""Diagnostics, storage and optional imports."""
