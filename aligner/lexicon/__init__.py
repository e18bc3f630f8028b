"""Bilingual lexicons: reading them, finding their entries in text, and mining them from links."""
