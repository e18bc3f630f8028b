"""Everything that needs PyTorch. A name is imported when first used, as their extras differ."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from neural.embeddings import EmbeddingSimilarity as EmbeddingSimilarity
    from neural.model import NeuralModel as NeuralModel
    from neural.settings import Settings as Settings
    from neural.training import train as train

_MODULES = {
    "EmbeddingSimilarity": "neural.embeddings",
    "NeuralModel": "neural.model",
    "Settings": "neural.settings",
    "train": "neural.training",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'neural' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name]), name)
