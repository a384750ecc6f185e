"""The five encodings of sample profiles."""
