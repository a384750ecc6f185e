"""Diagnostics, records, threads and optional imports."""
