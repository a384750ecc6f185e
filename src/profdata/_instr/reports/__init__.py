"""Instrumentation profiles as text and JSON for people and scripts."""
