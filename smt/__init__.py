"""The Python API. Each name is imported when first used, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smt.aligning import WordAligner as WordAligner
    from smt.aligning import align as align
    from smt.significance import bootstrap as bootstrap
    from smt.transliterators import load_transliterator as load_transliterator

_MODULES = {
    "WordAligner": "smt.aligning",
    "align": "smt.aligning",
    "bootstrap": "smt.significance",
    "load_transliterator": "smt.transliterators",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'smt' has no attribute '{name}'")
    return getattr(import_module(_MODULES[name]), name)
