"""The one place where a backend's name or a saved folder becomes a `Transliterator`."""

from bitext.errors import UserError
from bitext.text import PathLike
from fsa_translit import FsaTransliterator, Model, Transliterator


def load_transliterator(backend: str = "fsa", model: PathLike | None = None) -> Transliterator:
    """The backend with the model in that folder, or with its shipped one."""
    if backend != "fsa":
        raise UserError(f"unknown transliteration backend '{backend}'. The only one is fsa")
    return FsaTransliterator(None if model is None else Model.load(model))
