"""Everything that needs PyTorch. A name is imported when first used, as their extras differ."""

from typing import TYPE_CHECKING

from bitext.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from neural.model import NeuralModel as NeuralModel
    from neural.settings import Settings as Settings
    from neural.training import train as train

else:  # A type checker that saw `__getattr__` would accept any misspelt name.
    __getattr__, __dir__, __all__ = lazy_names(__name__, __file__)
