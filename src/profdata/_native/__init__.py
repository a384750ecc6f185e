"""Compiled building blocks that know no family: cursor, buffer, column, names, sorts."""
