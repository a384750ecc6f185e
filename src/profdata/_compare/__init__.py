"""`diff`, `export` and `info`, which treat every family alike."""
