"""A reader for each format of object file, and for static libraries."""
