"""The one place where a backend's name or a saved folder becomes a `Transliterator`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bitext.errors import UserError

if TYPE_CHECKING:
    from bitext.text.lines import PathLike
    from fsa_translit.names.files import OwnSpellings
    from fsa_translit.names.speller import NameSpeller
    from fsa_translit.schemes.speller import SchemeSpeller

BACKENDS = ("fsa", "neural", "psmt")
SCHEMES = ("ala-lc", "bgn", "ungegn", "din", "icao", "buckwalter")


def load_transliterator(
    backend: str | None = None,
    model: "PathLike | None" = None,
    *,
    names: "OwnSpellings | None" = None,
    exonyms: bool = False,
    gazetteer: bool | None = None,
    encoding: str = "utf-8",
    rescore: str | None = None,
    beam: int | None = None,
    device: str | None = None,
    threads: int | None = 1,
) -> "NameSpeller":
    """Open a speller of names.

    Args:
        backend: `fsa`, `neural` or `psmt`. By default it is that of `model`, or else `fsa`.
        model: A folder from `train_transliterator`. By default it is the backend's shipped model.
        names: Your own spellings, which come first: a table, its lines, pairs or a dictionary.
        exonyms: Give a place's own name in the other language, such as Cairo for القاهرة.
        gazetteer: Look well-known names up before asking the model. By default this is done with
            a shipped model or with `exonyms`, so that a model of your own has the last word.
        encoding: The encoding of the file `names`.
        rescore: For `neural` and `psmt`: `none`, `own` or `joined`. By default it is as trained.
        beam: For `neural` and `psmt`, how many spellings the search keeps.
        device: For `neural`: `cpu` or `cuda`.
        threads: How many threads spell, or None for all cores.
    """
    from fsa_translit.names.files import read_own_names
    from fsa_translit.names.known_names import Gazetteer
    from fsa_translit.names.writing import RuleWriting

    if exonyms and gazetteer is False:
        raise UserError("exonyms come from the gazetteer, so --exonyms cannot go without it")
    speller = _load_speller(backend, model, rescore, beam, device, threads)
    is_arabic = isinstance(speller.writing, RuleWriting)
    if gazetteer and not is_arabic:
        raise UserError(f"the gazetteer is of Arabic and Latin names, which {model} does not spell")
    if gazetteer is None:
        gazetteer = is_arabic and (model is None or exonyms)
    own = [] if names is None else read_own_names(names, encoding, any_scripts=not is_arabic)
    speller.use_lists(own, Gazetteer(exonyms) if gazetteer else None)
    return speller


def load_scheme(
    scheme: str, *, names: "OwnSpellings | None" = None, encoding: str = "utf-8"
) -> "SchemeSpeller":
    """Open a speller that follows a standard.

    Args:
        scheme: `ala-lc`, `bgn`, `ungegn`, `din`, `icao` or `buckwalter`.
        names: Your own spellings, which come first: a table, its lines, pairs or a dictionary.
        encoding: The encoding of the file `names`.
    """
    from fsa_translit.names.files import read_own_names
    from fsa_translit.schemes.speller import SchemeSpeller

    if scheme not in SCHEMES:
        raise UserError(f"unknown scheme '{scheme}'. Use {', '.join(SCHEMES)}")
    return SchemeSpeller(scheme, [] if names is None else read_own_names(names, encoding))


def _load_speller(
    backend: str | None,
    model: "PathLike | None",
    rescore: str | None,
    beam: int | None,
    device: str | None,
    threads: int | None,
) -> "NameSpeller":
    saved = None if model is None else _backend_of(model)
    backend = backend or saved or "fsa"
    check_options(
        backend, {"neural": {"device": device}, "neural psmt": {"rescore": rescore, "beam": beam}}
    )
    if saved not in (None, backend):
        raise UserError(f"{model} holds a model of the {saved} backend, not of {backend}")
    if backend == "fsa":
        from fsa_translit import AutomatonModel, FsaTransliterator

        return FsaTransliterator(None if model is None else AutomatonModel.load(model), threads)
    if backend == "neural":
        with neural_extra():
            from neural import NeuralModel
        loaded = NeuralModel.load() if model is None else NeuralModel.load(model)
        return loaded.transliterator(rescore, beam, device, threads)
    if model is None:
        raise UserError(
            "psmt ships no model. Train one with 'smt-suite translit-train PAIRS --backend psmt "
            "-o DIR', and give that folder as the model"
        )
    from smt.psmt import PsmtModel

    return PsmtModel.load(model).transliterator(rescore, beam, threads)


def check_options(backend: str, options: Mapping[str, Mapping[str, object]]) -> None:
    """Refuse an option that `backend` would ignore. The keys name the backends that have them."""
    if backend not in BACKENDS:
        raise UserError(f"unknown transliteration backend '{backend}'. Use {', '.join(BACKENDS)}")
    for owners, values in options.items():
        for name, value in values.items():
            if value is not None and backend not in owners.split():
                option, others = name.replace("_", "-"), " or ".join(owners.split())
                raise UserError(f"--{option} is for the {others} backend, not for {backend}")


@contextmanager
def neural_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"the neural backend needs {error.name}. In smt-suite's folder, run: "
            "pip install '.[neural]'"
        ) from error


def _backend_of(model: "PathLike") -> str | None:
    """None for anything but a transliterator's folder. Loading it then says what is wrong."""
    from bitext.storage.manifests import MANIFEST

    try:
        kind = json.loads(Path(model, MANIFEST).read_bytes())["kind"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return next((backend for backend in BACKENDS if kind == f"{backend}-transliterator"), None)
