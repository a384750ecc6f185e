"""What all families share: the Family protocol, releases, summaries and name filters."""
