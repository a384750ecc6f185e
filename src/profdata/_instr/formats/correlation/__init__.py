"""Takes from a binary the records that were left out of its raw profiles."""
