"""Key-value labels: their stored form, and their rules in a merge."""
