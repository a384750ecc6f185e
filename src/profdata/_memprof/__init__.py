"""Memory profiles (MemProf): what a program allocates, from which call stacks, and for how long."""
