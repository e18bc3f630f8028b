"""Running a multilingual encoder, to compare words in context and whole sentences."""
