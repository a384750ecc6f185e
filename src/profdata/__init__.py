"""Read, merge and write LLVM profiles of every version."""
