"""Finds the inputs and folds them, on threads or on a cluster."""
