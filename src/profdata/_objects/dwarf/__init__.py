"""DWARF 2 to 5, whole or split: its units, annotated variables, and addresses to frames."""
