"""A typed record of options for each command. Parsing, `--help` and the docs come from these."""
