"""Source coverage: the mappings in binaries, joined with the counters of profiles."""
