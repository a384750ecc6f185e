"""Object files and their debug information."""
