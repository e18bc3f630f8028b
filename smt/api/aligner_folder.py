"""The folder that `align --save` writes and `--model` opens."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from aligner import CognateTests, Settings
from aligner.hybrid.scorer import FEATURE_SIGNATURE, Scorer, layout_of
from aligner.lexicon.glossary import Entry, pack_entries, unpack_entries
from aligner.pipeline.aligner import Trained
from aligner.statistical.model import AlignmentModel
from bitext.languages import Language, language_named
from bitext.languages.catalogue import full_tag, own_folder
from bitext.storage.model_checks import opening, require
from bitext.storage.model_folders import load_folder, save_folder
from bitext.text.lines import PathLike

CHOICES = ("with_translit", "translit_backend", "embeddings", "encoder")
"""The options that are saved besides the fields of `Settings`."""

_KIND, _VERSION = "aligner", 1
_PART_OF_OPTION = {
    "translit_model": "translit",
    "segmenter": "segmenter",
    "pretrained": "pretrained",
}
_ANALYZER_PART, _LANGUAGE_PART = "analyzer-", "language-"


class SavedAligner(NamedTuple):
    """The models that `options` name are copied into the folder, so that it can be moved."""

    options: dict[str, Any]
    trained: Trained
    glossary: Sequence[Entry]  # The user's own entries.

    def save(self, path: PathLike, inputs: Mapping[str, str], overwrite: bool) -> None:
        options, languages = dict(self.options), self.trained.languages or ()
        folders = {part: options.pop(name, None) for name, part in _PART_OF_OPTION.items()}
        folders |= {f"{_ANALYZER_PART}{n}": a for n, a in enumerate(options.pop("analyzer", ()))}
        folders |= {f"{_LANGUAGE_PART}{n}": own_folder(side) for n, side in enumerate(languages)}
        parts = {part: folder for part, folder in folders.items() if folder is not None}
        settings = {
            "options": options,
            "analysed": self.trained.analysed,
            "languages": [(full_tag(side), side.cuts_characters) for side in languages],
        }
        arrays = {
            **self.trained.model.to_arrays(),
            **self.trained.scorer.to_arrays("scorer"),
            **pack_entries(self.glossary),
        }
        save_folder(
            path, _KIND, _VERSION, settings, arrays, inputs, overwrite, parts, FEATURE_SIGNATURE
        )

    @classmethod
    def load(cls, path: PathLike) -> "SavedAligner":
        folder = load_folder(path, _KIND, _VERSION, FEATURE_SIGNATURE)
        arrays, parts = folder.arrays, {part: Path(path, part) for part in folder.parts}
        with opening(path):
            saved = folder.settings["options"]
            options = {field.name: saved[field.name] for field in fields(Settings)}
            options["cognate_tests"] = CognateTests(**options["cognate_tests"])
            Settings(**options)
            options |= {name: saved[name] for name in CHOICES} | {"names": saved.get("names")}
            options |= {name: parts.get(part) for name, part in _PART_OF_OPTION.items()}
            options["analyzer"] = [parts[n] for n in parts if n.startswith(_ANALYZER_PART)]
            trained = Trained(
                AlignmentModel.from_arrays(arrays),
                folder.settings["analysed"],
                Scorer.from_arrays(arrays, "scorer"),
                _languages(folder.settings.get("languages"), parts),
            )
            glossary = unpack_entries(arrays)
            if not folder.has_checksum:
                _check_analysed(trained, options["method"])
        return cls(options, trained, glossary)


def _languages(
    saved: list[tuple[str, bool]] | None, parts: Mapping[str, Path]
) -> tuple[Language, Language] | None:
    if not saved:
        return None
    source, target = (
        replace(language_named(parts.get(f"{_LANGUAGE_PART}{n}", tag)), cuts_characters=cuts)
        for n, (tag, cuts) in enumerate(saved)
    )
    return source, target


def _check_analysed(trained: Trained, method: str) -> None:
    """The first release gave two networks that need no encoder to analysed text, and only to it."""
    plain = sum(not layout_of(network).embeddings for network in trained.scorer.networks)
    fits = trained.analysed is (plain > 1) and not (trained.analysed and method == "statistical")
    require(fits, "'analysed' contradicts its scorer or its method")
