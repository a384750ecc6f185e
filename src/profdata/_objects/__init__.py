"""Object files and their debug information. `opening` is the way in."""
