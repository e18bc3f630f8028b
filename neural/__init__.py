"""Everything that needs PyTorch, which is an extra."""

from neural.embeddings import EmbeddingSimilarity

__all__ = ["EmbeddingSimilarity"]
