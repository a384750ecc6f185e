"""Instrumentation profiles in memory."""
