"""The mapped form of a model's tables, which lies in `binary/` beside its `moses.ini`.

A feature's path usually names a text file, whose mapped form has the same name. A table that has no
text file is named by the path of its mapped form.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TypeVar
from uuid import uuid4

from bitext.errors import UserError
from bitext.storage.digests import hash_file
from bitext.storage.manifests import read_manifest
from bitext.storage.model_checks import Arrays, opening
from bitext.storage.model_folders import growing_folder, load_folder
from smt.lm import LanguageModel, read_arpa
from smt.translation.context.networks import FOLDER as NETWORKS
from smt.translation.context.networks import Networks
from smt.translation.decoder.model import Model
from smt.translation.moses_ini import FeatureKind, MosesConfig, locate
from smt.translation.phrases import PhraseTable, read_tables

Table = TypeVar("Table")

BINARY = "binary"

_log = logging.getLogger(__name__)
_KIND, _VERSION = "binary table", 1
_TAIL = 4096
_REOPENING = Lock()
_reopened: dict[str, Model] = {}


@contextmanager
def saving_binary(folder: Path, files: Sequence[Path]) -> Iterator[Callable[[Arrays], None]]:
    """Give a function that saves a table's arrays in pieces. By the end `files` must be whole.

    Their digests are saved too, so that a later edit to one is noticed.
    """
    place = _place(folder, files)
    place.parent.mkdir(exist_ok=True)
    with growing_folder(place, _KIND, _VERSION, {}, overwrite=True) as saved:
        yield saved.append
        saved.inputs.update(_digests(texts_among(folder, files)))


def save_binary(folder: Path, files: Sequence[Path], pieces: Iterable[Arrays]) -> None:
    with saving_binary(folder, files) as save:
        for arrays in pieces:
            save(arrays)


def texts_among(folder: Path, files: Sequence[Path]) -> list[Path]:
    """Those of a new model's tables that are to be written as text."""
    return [path for path in files if path.parent != folder / BINARY]


def has_binary(folder: Path, files: Sequence[Path]) -> bool:
    return _place(folder, files).is_dir()


def is_binary(place: Path) -> bool:
    """Whether a folder holds the mapped form of a table."""
    with suppress(UserError):
        return read_manifest(place)["kind"] == _KIND
    return False


def load_model(
    config: MosesConfig,
    folder: Path,
    binarize: bool = False,
    threads: int | None = None,
    working_folder: Path | None = None,
) -> Model:
    """Map each table whose binary form is up to date. `binarize` makes one for the others."""
    table, *reordering = config.of_kind(FeatureKind.TABLE) + config.of_kind(FeatureKind.REORDERING)
    files = [locate(feature, folder, working_folder) for feature in (table, *reordering)]
    phrases = _mapped(folder, files, PhraseTable.from_arrays)
    if phrases is None or phrases.scores.shape[1] != len(table.weights):
        phrases = read_tables(
            files[0], len(table.weights), files[1] if reordering else None, threads
        )
        if binarize:
            save_binary(folder, files, [phrases.arrays()])
    language_models = []
    for feature in config.of_kind(FeatureKind.LANGUAGE_MODEL):
        file = locate(feature, folder, working_folder)
        if (model := _mapped(folder, [file], LanguageModel.from_arrays)) is None:
            model = read_arpa(file, threads)
            if binarize:
                save_binary(folder, [file], [model.arrays()])
        language_models.append(_up_to_order(model, feature.highest_order or model.order))
    reopen = partial(_reopen, folder.resolve(), working_folder or Path.cwd(), uuid4().hex)
    networks = Networks.load(folder / NETWORKS) if config.has_networks else None
    return Model(config, phrases, language_models, networks, reopen)


def _up_to_order(model: LanguageModel, order: int) -> LanguageModel:
    """The model without its longer n-grams, and without the weights for backing off from those."""
    if order >= model.order:
        return model
    first, end = model.levels[order - 1 : order + 1]
    nodes = model.nodes[: end + 1].copy()
    nodes["first_child"][first:], nodes["backoff"][first:] = end, 0
    return LanguageModel(model.words, nodes, model.levels[: order + 1])


def _reopen(folder: Path, working_folder: Path, identity: str, config: MosesConfig) -> Model:
    """Open the model on a cluster's worker, which keeps the last one that it was asked for."""
    with _REOPENING:
        if identity not in _reopened or _reopened[identity].config != config:
            _reopened.clear()
            try:
                _reopened[identity] = load_model(config, folder, working_folder=working_folder)
            except UserError as error:
                raise UserError(f"{error}. Every worker must see the model in {folder}") from error
        return _reopened[identity]


def _place(folder: Path, files: Sequence[Path]) -> Path:
    return folder / BINARY / files[0].name


def _mapped(folder: Path, files: Sequence[Path], build: Callable[[Arrays], Table]) -> Table | None:
    place = files[0] if files[0].is_dir() else _place(folder, files)
    if not place.is_dir():
        return None
    saved = load_folder(place, _KIND, _VERSION, mapped=True)
    if place == files[0] or saved.inputs == _digests(files):
        with opening(place):
            return build(saved.arrays)
    _log.warning("%s has changed, so it is read as text. --binarize makes that quick", files[0])
    return None


def _digests(files: Sequence[Path]) -> dict[str, str]:
    """Each file's size and hash. A gzip file's end will do, since it holds a checksum."""
    digests = {}
    for path in files:
        try:
            size = path.stat().st_size
            start = max(size - _TAIL, 0) if path.suffix == ".gz" else 0
            digests[path.name] = f"{size} {hash_file(path, start)}"
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}") from error
    return digests
