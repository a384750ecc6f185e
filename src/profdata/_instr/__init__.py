"""Instrumentation profiles: the counters of `-fprofile-instr-generate` and `-fprofile-generate`."""
