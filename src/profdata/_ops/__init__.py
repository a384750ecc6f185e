"""Steps from model to model. None of them sees a file's bytes."""
