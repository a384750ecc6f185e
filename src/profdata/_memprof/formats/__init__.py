"""Raw dumps, the section of an indexed file, and YAML: bytes to the model and back."""
