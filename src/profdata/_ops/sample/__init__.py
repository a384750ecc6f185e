"""Steps from one sample profile to another."""
