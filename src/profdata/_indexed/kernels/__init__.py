"""Compiled loops over the hash tables of an indexed file."""
