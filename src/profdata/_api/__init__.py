"""The public functions and classes: argument checks and the order of steps."""

# It takes the thread that first imports it for the main one, which must not be one of our workers.
import threading  # noqa: F401
