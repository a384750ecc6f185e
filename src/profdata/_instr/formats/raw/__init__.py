"""Reads the files that an instrumented program writes as it exits."""
