"""Steps that turn sample profiles into other profiles, or compare them."""
