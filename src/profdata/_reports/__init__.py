"""Turns models into text, JSON and viewers' formats."""
