"""Aligning from Python. This is where a transliterator is chosen and a model is saved or opened."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from aligner import Aligner, Alignment, CognateTests, Settings
from aligner.statistical.model import Model
from bitext.errors import UserError
from bitext.folders import check_destination, load_folder, save_folder
from bitext.parallel import Bitext, read_bitext
from bitext.shards import Progress, Workers, no_progress
from bitext.text import PathLike, TextSource
from smt.transliterators import load_transliterator

_KIND, _VERSION = "aligner", 1
_TRANSLIT_PART = "translit"


class Options(TypedDict, total=False):
    """The options of `smt-suite align`. One that is left out or None is as in `model`, if given."""

    model: PathLike | None
    method: str | None
    with_translit: bool | None
    translit_backend: str | None
    translit_model: PathLike | None
    symmetrize: str | None
    threshold: float | None
    max_length: int | None
    cognate_tests: CognateTests | None


class WordAligner:
    """An aligner that is loaded once and used many times. No call changes it."""

    def __init__(self, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unknown option '{min(unknown)}'")
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        saved, model = _open(given.pop("model")) if "model" in given else ({}, None)
        if "translit_backend" in given:
            saved.pop("translit_model", None)
        chosen = saved | given
        self._with_translit: bool = chosen.pop("with_translit", True)
        self._backend: str = chosen.pop("translit_backend", "fsa")
        self._translit_model: PathLike | None = chosen.pop("translit_model", None)
        settings = Settings(**chosen)
        transliterator = None
        if self._with_translit:
            transliterator = load_transliterator(self._backend, self._translit_model)
        self._aligner = Aligner(settings, transliterator, model)

    def align(
        self,
        source: TextSource,
        target: TextSource | None = None,
        *,
        save: PathLike | None = None,
        overwrite: bool = False,
        encoding: str = "utf-8",
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> Alignment:
        """Align two texts, each a path or a list of lines, or one with both sides on each line.

        Unless a model was given, one is trained on this text; `save` keeps it in a folder.
        """
        if save is not None:
            check_destination(save, overwrite)
        bitext = read_bitext(source, target, encoding)
        alignment, trained = self._aligner.run(bitext, Workers(threads, progress))
        if save is not None:
            self._save(trained, bitext, save, overwrite)
        return alignment

    def _save(self, aligner: Aligner, bitext: Bitext, folder: PathLike, overwrite: bool) -> None:
        if aligner.model is None or not aligner.model.source.words:
            raise UserError("there is no model to save: no pair could be trained on")
        settings = asdict(aligner.settings)
        settings |= {"with_translit": self._with_translit, "translit_backend": self._backend}
        inputs = {"source": bitext.source.digest(), "target": bitext.target.digest()}
        parts = {} if self._translit_model is None else {_TRANSLIT_PART: self._translit_model}
        arrays = aligner.model.to_arrays()
        save_folder(folder, _KIND, _VERSION, settings, arrays, inputs, overwrite, parts)


def align(
    source: TextSource,
    target: TextSource | None = None,
    *,
    save: PathLike | None = None,
    overwrite: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> Alignment:
    """`WordAligner(**options).align(...)` in one call."""
    return WordAligner(**options).align(
        source,
        target,
        save=save,
        overwrite=overwrite,
        encoding=encoding,
        threads=threads,
        progress=progress,
    )


def _open(path: PathLike) -> tuple[dict[str, Any], Model]:
    """A saved model, and the options that it was trained with."""
    folder = load_folder(path, _KIND, _VERSION)
    options = dict(folder.settings)
    try:
        options["cognate_tests"] = CognateTests(**options["cognate_tests"])
        replace(Settings(), **{k: v for k, v in options.items() if "translit" not in k})
        model = Model.from_arrays(folder.arrays)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged: its manifest is not as it was saved") from error
    if _TRANSLIT_PART in folder.parts:
        options["translit_model"] = Path(path, _TRANSLIT_PART)
    return options, model
