"""Reads the raw files of executables that link objects of several compilers."""
