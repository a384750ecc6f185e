"""The table of families, and the steps that all share: read, fold, transform, write."""
