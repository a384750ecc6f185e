"""The public functions and classes: argument checks and the order of steps."""
