"""All the steps of preparation for one language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bitext.folders import load_folder, pack_strings, save_folder, unpack_strings
from bitext.text import PathLike
from bitext.vocabulary import TokenizedText
from smt.mosesfiles.escaping import escape, unescape
from smt.preparation.casing import learn_cases, truecase
from smt.preparation.clitics import CliticSegmentation
from smt.preparation.languages import ARABIC
from smt.preparation.segmentation import Segmentation, WholeWords
from smt.preparation.spelling import learn_spellings
from smt.preparation.texts import rename_types, split_types, token_lists, type_counts

SEGMENTATIONS = ("clitics", "bpe", "none")
_KIND, _VERSION = "preparer", 1
_SETTINGS = ("language", "tokenized", "segment", "fold_case")


class Prepared(NamedTuple):
    text: TokenizedText
    """The model's tokens, escaped for Moses' files."""
    written: TokenizedText
    """The same tokens, unescaped, and in their first case if they are whole words."""
    origins: NDArray[np.int32]
    """For each token, the position in the whole input of the word that it came from."""


@dataclass(frozen=True)
class Preparer:
    """Tokenises, respells Arabic, truecases and segments. Tokenised text is only segmented."""

    language: str
    tokenized: bool
    segment: str = "none"
    fold_case: bool = False
    """Give a word one form everywhere, as is best if the other language has no capitals."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    cases: Mapping[str, str] = field(default_factory=dict)
    bpe_codes: Sequence[str] = ()

    def learn(self, raw: TokenizedText, bpe_merges: int) -> tuple["Preparer", Prepared]:
        """A preparer with the spellings, cases and merges of a text, and that text prepared."""
        learned, (words, origins) = self, self._tokenize(raw)
        if not self.tokenized:
            spellings = learn_spellings(type_counts(words)) if self.language == ARABIC else {}
            learned = replace(self, spellings=spellings, cases=learn_cases(words))
        regular = learned._regularize(words)
        if self.segment == "bpe":
            from smt.preparation.bpe import learn_merges

            learned = replace(learned, bpe_codes=learn_merges(type_counts(regular), bpe_merges))
        return learned, learned._segment(regular, words, origins)

    def prepare(self, raw: TokenizedText) -> Prepared:
        words, origins = self._tokenize(raw)
        return self._segment(self._regularize(words), words, origins)

    def prepare_lines(self, lines: Sequence[str]) -> list[list[str]]:
        return list(token_lists(self.prepare(TokenizedText.from_lines(lines)).text))

    def prepare_names(self, names: Sequence[str]) -> list[list[str]]:
        """Names keep their case and spelling."""
        return replace(self, tokenized=True).prepare_lines(names)

    def restore(self, sentences: Sequence[list[str]]) -> list[str]:
        """Ordinary text from the model's tokens."""
        words = self.segmentation.join([list(map(unescape, tokens)) for tokens in sentences])
        if self.tokenized:
            return list(map(" ".join, words))
        from smt.preparation.tokenizing import detokenize

        return detokenize(words, self.language)

    @cached_property
    def segmentation(self) -> Segmentation:
        if self.segment == "bpe":
            from smt.preparation.bpe import BpeSegmentation

            return BpeSegmentation(self.bpe_codes)
        return CliticSegmentation() if self.segment == "clitics" else WholeWords()

    def save(self, path: PathLike) -> None:
        arrays = {
            "careless": pack_strings(self.spellings),
            "proper": pack_strings(self.spellings.values()),
            "cased": pack_strings(self.cases.values()),
            "bpe_codes": pack_strings(self.bpe_codes),
        }
        settings = {name: getattr(self, name) for name in _SETTINGS}
        save_folder(path, _KIND, _VERSION, settings, arrays, {}, overwrite=True)

    @classmethod
    def load(cls, path: PathLike) -> "Preparer":
        folder = load_folder(path, _KIND, _VERSION)
        names = "careless", "proper", "cased", "bpe_codes"
        strings = {name: unpack_strings(folder.arrays[name]) for name in names}
        return cls(
            **{name: folder.settings[name] for name in _SETTINGS},
            spellings=dict(zip(strings["careless"], strings["proper"], strict=True)),
            cases={form.lower(): form for form in strings["cased"]},
            bpe_codes=strings["bpe_codes"],
        )

    def _tokenize(self, raw: TokenizedText) -> tuple[TokenizedText, NDArray[np.int32]]:
        if self.tokenized:
            return raw, np.arange(len(raw.ids), dtype=np.int32)
        from smt.preparation.tokenizing import tokenize_words

        return split_types(raw, tokenize_words(raw.types, self.language))

    def _regularize(self, words: TokenizedText) -> TokenizedText:
        if self.tokenized:
            return words
        respelled = rename_types(words, [self.spellings.get(word, word) for word in words.types])
        return truecase(respelled, self.cases, self.fold_case)

    def _segment(
        self, regular: TokenizedText, words: TokenizedText, origins: NDArray[np.int32]
    ) -> Prepared:
        pieces, owners = split_types(regular, self.segmentation.split(regular.types))
        is_whole = np.bincount(owners)[owners] == 1
        written_ids = np.where(is_whole, len(pieces.types) + words.ids[owners], pieces.ids)
        written_types = [*map(self.segmentation.bare, pieces.types), *words.types]
        return Prepared(
            rename_types(pieces, list(map(escape, pieces.types))),
            rename_types(replace(pieces, ids=written_ids), written_types),
            origins[owners],
        )
