"""Compiled loops. A kernel knows no version, file name or message."""
