"""The trained analyser of one language."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import lemmatizer
from aligner.analysis.assembly import assemble, untagged
from aligner.analysis.facts import FACTS, TAG, describe_entries
from aligner.analysis.lemmatizer import Lemmatizer
from aligner.analysis.result import UPOS, Analysis, NameClass
from aligner.analysis.shared_rules import read_data
from aligner.analysis.spelling import Spellings
from aligner.analysis.tagger import Table, Tagger, templates_of
from aligner.analysis.word_list import FIELDS, WordList
from aligner.analysis.words import Words
from bitext.errors import UserError
from bitext.kernels.grouping import renumber
from bitext.languages import Language, language_named
from bitext.languages.catalogue import language_of_model
from bitext.languages.scripts import UNKNOWN
from bitext.runtime.lazy import one_at_a_time
from bitext.segmenter.features import KeyTable
from bitext.storage.model_checks import (
    Arrays,
    check_indices,
    check_shapes,
    check_sorted,
    feature_signature,
    opening,
)
from bitext.storage.model_folders import load_folder, pack_strings, save_folder, unpack_strings
from bitext.storage.opened_models import cache_by_folder
from bitext.text.lines import PathLike, TextSource, read_lines
from bitext.text.segmented import SegmentedText, segment_text
from bitext.text.vocabulary import TokenizedText

Text = SegmentedText | TokenizedText | TextSource

_KIND, _VERSION = "analyzer", 1
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaggedWords:
    """Words after tagging. Each distinct pair of an entry and a tag is a reading.

    Word w has the reading `reading[w]`, whose form is `form[reading]` and whose facts, now with
    the tag, are `facts[reading]`.
    """

    spellings: Spellings
    tags: NDArray[np.uint8]
    reading: Table
    form: Table
    facts: Table

    @classmethod
    def of(
        cls,
        language: Language,
        word_list: WordList,
        tagger: Tagger,
        words: Words,
        threads: int | None = 1,
    ) -> "TaggedWords":
        spellings = Spellings.of(words.forms)
        facts = describe_entries(language, word_list, words, spellings, threads)
        tags = tagger.tag(facts, words.entry, words.bounds, threads)
        readings, reading = renumber(words.entry * len(UPOS) + tags, len(facts) * len(UPOS))
        entry, tag = np.divmod(readings, len(UPOS))
        facts = facts.take(np.append(entry, -1), axis=0)
        facts[:-1, TAG] = tag
        return cls(spellings, tags, reading, words.form[entry], facts)


@dataclass(frozen=True)
class Analyzer:
    """Tags, lemmas, names and compounds for one language."""

    language: Language
    word_list: WordList
    tagger: Tagger
    name_tagger: Tagger
    lemmatizer: Lemmatizer
    inputs: Mapping[str, str]

    @staticmethod
    def of(language: str | Language) -> "Analyzer":
        """The analyser of a `language`, given by its tag, by its folder or as an object."""
        language = language_named(language)
        if language.analyzer is None:
            raise UserError(
                f"there is no analyser for '{language.tag}'. English and Arabic have one, and "
                "analyzer-train makes others"
            )
        return _opener(language)(language.analyzer)

    @staticmethod
    def load(path: PathLike, language: Language | None = None) -> "Analyzer":
        """Open the folder at `path`. Its `language` is by default the one it was trained for."""
        folder = load_folder(path, _KIND, _VERSION, _features())
        with opening(path):
            language = language or language_of_model(path, folder.settings["language"])
            return _from_arrays(language, folder.arrays, folder.inputs)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        arrays: dict[str, NDArray[Any]] = {
            "word_keys": self.word_list.table.keys,
            "word_profiles": self.word_list.table.entries.astype(np.uint16),
            "profiles": self.word_list.profiles,
            "lemma_weights": self.lemmatizer.weights,
            "irregular": pack_strings(chain(*self.lemmatizer.irregular.items())),
        }
        for task, tagger in ("tags", self.tagger), ("names", self.name_tagger):
            arrays[f"{task}_keys"] = tagger.features.keys
            arrays[f"{task}_weights"] = tagger.weights
            arrays[f"{task}_transitions"] = tagger.transitions
        settings = {"language": self.language.code}
        save_folder(
            path, _KIND, _VERSION, settings, arrays, self.inputs, overwrite, features=_features()
        )

    def analyze(
        self, text: Text, encoding: str = "utf-8", threads: int | None = 1, quick: bool = False
    ) -> Analysis:
        """Analyse each line by itself. A `quick` analysis has no name classes and no compounds."""
        words = Words.of(_segmented(text, self.language, encoding, threads))
        tagged = TaggedWords.of(self.language, self.word_list, self.tagger, words, threads)
        readings = words.forms, tagged.spellings, tagged.form, tagged.facts[:-1, TAG]
        lemmas = self.lemmatizer.lemmatize(self.word_list, *readings, threads)
        if quick:
            names = np.zeros_like(tagged.tags)
        else:
            names = self.name_tagger.tag(tagged.facts, tagged.reading, words.bounds, threads)
        found = tagged.tags, names, lemmas, tagged.reading
        return assemble(self.language, words, *found, threads, with_compounds=not quick)


def analyze(
    text: Text,
    language: str | Language | None = None,
    encoding: str = "utf-8",
    threads: int | None = 1,
) -> Analysis:
    """Find the tags, lemmas, name classes and compounds of a text.

    Args:
        text: A path, or lines.
        language: A tag, a folder or a `Language` that has an analyser. By default it is detected.
            One that has no analyser is cut into words, which are tagged X.
        encoding: The encoding of the file.
        threads: How many threads to use. None is one for each core.
    """
    named = None if language is None else language_named(language)
    text = _segmented(text, named, encoding, threads)
    if named is None and text.language.analyzer is None:
        if text.language.script != UNKNOWN or any(map(str.isalpha, text.segments.forms)):
            _log.warning(f"'{text.language.tag}' has no analyser, so its words get no tags")
        return untagged(text)
    return Analyzer.of(named or text.language).analyze(text, threads=threads)


@one_at_a_time
@cache
def _opener(language: Language) -> Callable[[Path], Analyzer]:
    return one_at_a_time(cache_by_folder(partial(Analyzer.load, language=language)))


def _segmented(
    text: Text, language: Language | None, encoding: str, threads: int | None
) -> SegmentedText:
    if not isinstance(text, SegmentedText | TokenizedText):
        text = TokenizedText.from_lines(read_lines(text, encoding))
    return (
        segment_text(text, language, threads=threads) if isinstance(text, TokenizedText) else text
    )


def _features() -> str:
    labels = UPOS, list(NameClass.__members__)
    return feature_signature(read_data("features"), FACTS, labels, lemmatizer.BITS)


def _from_arrays(language: Language, arrays: Arrays, inputs: Mapping[str, str]) -> Analyzer:
    def tagger(task: str, labels: int) -> Tagger:
        layout = {
            f"{task}_keys": ("uint32", "features"),
            f"{task}_weights": ("int8", "features+1", labels),
            f"{task}_transitions": ("int32", labels, labels),
        }
        check_shapes(arrays, layout)
        keys, weights, transitions = map(arrays.__getitem__, layout)
        check_sorted(f"{task}_keys", keys)
        return Tagger(templates_of(language, task), KeyTable.numbering(keys), weights, transitions)

    layout = {
        "word_keys": ("uint32", "words"),
        "word_profiles": ("uint16", "words"),
        "profiles": ("uint8", "profiles+1", len(FIELDS)),
        "lemma_weights": ("int16", 1 << lemmatizer.BITS),
    }
    check_shapes(arrays, layout)
    keys, word_profiles, profiles, lemma_weights = map(arrays.__getitem__, layout)
    check_sorted("word_keys", keys)
    check_indices("word_profiles", word_profiles, len(profiles))
    irregular = unpack_strings(arrays["irregular"])
    return Analyzer(
        language,
        WordList(KeyTable(keys, word_profiles), profiles),
        tagger("tags", len(UPOS)),
        tagger("names", len(NameClass)),
        Lemmatizer(
            language, lemma_weights, dict(zip(irregular[::2], irregular[1::2], strict=True))
        ),
        inputs,
    )
