"""Every encoding of sample profiles, read and written."""
