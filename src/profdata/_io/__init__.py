"""Paths, streams, URLs and archives in; whole, atomic output."""
