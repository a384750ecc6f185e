"""Memory profiles as text for people."""
