"""Times profdata beside llvm-profdata. `make bench` and `make bench-scaling` run it."""
