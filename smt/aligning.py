"""Aligning from Python. This is where a transliterator is chosen and a model is saved or opened."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypedDict, Unpack

from aligner import Aligner, Alignment, CognateTests, Settings
from aligner.aligner import Trained
from aligner.hybrid.candidates import Encoder
from aligner.hybrid.scorer import Scorer
from aligner.inputs import Pairs, read_input
from aligner.lexicon.glossary import Entry, pack_entries, read_glossary, unpack_entries
from aligner.statistical.model import Model
from bitext.errors import UserError
from bitext.folders import check_destination, load_folder, save_folder
from bitext.links import check_against, read_link_file
from bitext.shards import Progress, Workers, no_progress
from bitext.text import PathLike, TextSource, name_of
from smt.transliterators import load_transliterator

DEFAULT_ENCODER = "sentence-transformers/LaBSE"

_KIND, _VERSION = "aligner", 1
_TRANSLIT_PART = "translit"
_CHOICES: dict[str, Any] = {
    "with_translit": True,
    "translit_backend": None,
    "embeddings": False,
    "encoder": DEFAULT_ENCODER,
}
_NEEDS_SCORER = "{} works only with --method hybrid and posterior decoding"


class Options(TypedDict, total=False):
    """The options of `smt-suite align`. One that is left out or None is as in `model`, if given."""

    model: PathLike | None
    method: str | None
    languages: str | None
    with_translit: bool | None
    translit_backend: str | None
    translit_model: PathLike | None
    lexicon: PathLike | Mapping[str, str] | Sequence[PathLike | tuple[str, str] | Entry] | None
    embeddings: bool | None
    encoder: str | None
    from_scratch: bool | None
    skip_steps: Sequence[str] | None
    symmetrize: str | None
    threshold: float | None
    max_length: int | None
    cognate_tests: CognateTests | None
    encoding: str | None


class WordAligner:
    """An aligner that is loaded once and used many times. No call changes it."""

    def __init__(self, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unknown option '{min(unknown)}'")
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        self._encoding: str = given.pop("encoding", "utf-8")
        saved, trained, glossary = _open(given.pop("model")) if "model" in given else ({}, None, [])
        glossary += _read_lexicons(given.pop("lexicon", ()), self._encoding)
        if "translit_backend" in given:
            saved.pop("translit_model", None)
        if "translit_model" in given:
            saved.pop("translit_backend", None)
        if isinstance(given.get("skip_steps"), str):
            given["skip_steps"] = [given["skip_steps"]]
        if "encoder" in given:
            given.setdefault("embeddings", True)
        chosen = _CHOICES | saved | given
        self._translit_model: PathLike | None = chosen.pop("translit_model", None)
        self._choices = {name: chosen.pop(name) for name in _CHOICES}
        settings = Settings(**chosen)
        self._check(settings, saved, trained)
        transliterator = encoder = None
        if self._choices["with_translit"]:
            backend = self._choices["translit_backend"]
            transliterator = load_transliterator(backend, self._translit_model)
        if self._choices["embeddings"]:
            encoder = load_encoder(self._choices["encoder"])
        self._aligner = Aligner(settings, transliterator, glossary, encoder, trained)

    def align(
        self,
        source: TextSource,
        target: TextSource | None = None,
        *,
        conllu: bool = False,
        gold: TextSource | None = None,
        save: PathLike | None = None,
        overwrite: bool = False,
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> Alignment:
        """Align two texts, each a path or a list of lines, or one with both sides on each line.

        Unless a model was given, one is trained on this text; `save` keeps it in a folder. `gold`
        has links for the first lines, to which the scorer is refitted.
        """
        settings = self._aligner.settings
        if gold is not None and not settings.scores_links:
            raise UserError(_NEEDS_SCORER.format("--gold"))
        if save is not None and settings.method == "rules":
            raise UserError("--method rules learns nothing, so there is no model to --save")
        if save is not None:
            check_destination(save, overwrite)
        pairs = read_input(source, target, self._encoding, conllu)
        labelled = None
        if gold is not None:
            labelled = read_link_file(gold, encoding=self._encoding)
            check_against(labelled.possible, *pairs.texts, name_of(gold, "the gold"))
        alignment, trained = self._aligner.run(pairs, Workers(threads, progress), labelled)
        if save is not None:
            self._save(trained, pairs, save, overwrite)
        return alignment

    def _check(self, settings: Settings, saved: dict[str, Any], trained: Trained | None) -> None:
        if self._choices["embeddings"] and not settings.scores_links:
            raise UserError(_NEEDS_SCORER.format("--embeddings"))
        if trained is None:
            return
        for name in ("method", "languages", "from_scratch"):
            if getattr(settings, name) != saved[name]:
                raise UserError(f"--{name.replace('_', '-')} differs from the saved model's")
        if trained.scorer.reads_embeddings and not self._choices["embeddings"]:
            raise UserError("the saved model was made with --embeddings, and needs them")

    def _save(self, trained: Trained | None, pairs: Pairs, to: PathLike, overwrite: bool) -> None:
        if trained is None or not trained.model.source.words:
            raise UserError("there is no model to save: no pair could be trained on")
        settings = {
            "options": asdict(self._aligner.settings) | self._choices,
            "analysed": trained.analysed,
        }
        arrays = {
            **trained.model.to_arrays(),
            **trained.scorer.to_arrays("scorer"),
            **pack_entries(self._aligner.glossary),
        }
        inputs = {"source": pairs.texts[0].digest(), "target": pairs.texts[1].digest()}
        parts = {} if self._translit_model is None else {_TRANSLIT_PART: self._translit_model}
        save_folder(to, _KIND, _VERSION, settings, arrays, inputs, overwrite, parts)


def align(
    source: TextSource,
    target: TextSource | None = None,
    *,
    conllu: bool = False,
    gold: TextSource | None = None,
    save: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> Alignment:
    """`WordAligner(**options).align(...)` in one call."""
    return WordAligner(**options).align(
        source,
        target,
        conllu=conllu,
        gold=gold,
        save=save,
        overwrite=overwrite,
        threads=threads,
        progress=progress,
    )


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    try:
        from neural import EmbeddingSimilarity
    except ModuleNotFoundError as error:
        raise UserError(
            f"embeddings need {error.name}. In smt-suite's folder, run: pip install '.[embeddings]'"
        ) from error
    return EmbeddingSimilarity(name)


def _read_lexicons(lexicons: Any, encoding: str) -> list[Entry]:
    """Each item is a file, or an entry by itself."""
    entries: list[Entry] = []
    if isinstance(lexicons, Mapping):
        lexicons = lexicons.items()
    for item in [lexicons] if isinstance(lexicons, str | os.PathLike) else lexicons:
        if isinstance(item, str | os.PathLike):
            entries += read_glossary(item, encoding)
        else:
            entries.append(Entry(*item))
    return entries


def _open(path: PathLike) -> tuple[dict[str, Any], Trained | None, list[Entry]]:
    """The options that a model was trained with, the model, and the user's lexicon entries."""
    folder = load_folder(path, _KIND, _VERSION)
    arrays = folder.arrays
    try:
        saved = folder.settings["options"]
        options = {field.name: saved[field.name] for field in fields(Settings)}
        options["cognate_tests"] = CognateTests(**options["cognate_tests"])
        Settings(**options)
        options |= {name: saved[name] for name in _CHOICES}
        scorer = Scorer.from_arrays(arrays, "scorer")
        trained = Trained(Model.from_arrays(arrays), folder.settings["analysed"], scorer)
        glossary = unpack_entries(arrays)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged: its manifest is not as it was saved") from error
    if _TRANSLIT_PART in folder.parts:
        options["translit_model"] = Path(path, _TRANSLIT_PART)
    return options, trained, glossary
