"""From memory profiles to a memory profile."""
