"""All the steps of preparation for one language."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from bitext.formats.moses_escaping import escape, unescape
from bitext.languages import ARABIC, ENGLISH, Language, language_named
from bitext.runtime.workers import Workers
from bitext.storage.model_checks import opening, require
from bitext.storage.model_folders import (
    ModelFolder,
    load_folder,
    pack_strings,
    save_folder,
    unpack_strings,
)
from bitext.text.lines import PathLike
from bitext.text.scanner import Kind, literals_by_index
from bitext.text.vocabulary import TokenizedText, number_strings
from smt.translation.preparation.casing import (
    FIRST,
    IN_LOWERED_LINE,
    INSIDE,
    PLACES,
    SentenceMarks,
    learn_cases,
)
from smt.translation.preparation.classes import class_keys, keys_of
from smt.translation.preparation.clitics import CliticSegmentation
from smt.translation.preparation.marking import (
    AS_WRITTEN,
    END,
    MARK,
    NUMBER,
    START,
    mark,
    mark_lines,
    payload_of,
    token_of,
    without_reserved,
)
from smt.translation.preparation.recipe import PreparedText, Recipe
from smt.translation.preparation.rules import CONJUNCTION, HYPHEN, TEXT_RULES
from smt.translation.preparation.segmentation import Segmentation, WholeWords
from smt.translation.preparation.spelling import learn_spellings
from smt.translation.preparation.texts import CutTypes

SEGMENTATIONS = ("clitics", "bpe", "none")
_KIND, _VERSION = "preparer", 1
_SETTINGS = ("language", "tokenized", "segment", "fold_case")
# Older models lack these.
_LATER_SETTINGS = ("classes", "language_tag", "cuts_characters", "role", "spaces_numbers")
_ALONE = Workers(threads=1)
_ROLES = ("source", "target", "")


@dataclass(frozen=True)
class Preparer:
    """Tokenises, respells Arabic, truecases and segments. Tokenised text is only segmented."""

    language: str
    """The code under which Moses' tokeniser is asked for its rules."""
    tokenized: bool
    segment: str = "none"
    fold_case: bool = False
    """Give a word one form everywhere, as is best if the other language has no capitals."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    cases: Mapping[str, str] = field(default_factory=dict)
    bpe_codes: Sequence[str] = ()
    classes: bool = False
    """Whether the model sees a number, a placeholder or the like as the token of its class."""
    language_tag: str = ""
    cuts_characters: bool = False
    role: str = ""
    """`source` or `target`. An older model has neither, nor any step that depends on it."""
    spaces_numbers: bool = False
    """Whether a clitic is written apart from a number, as in و 250."""

    @property
    def reads_styled_times(self) -> bool:
        """Whether a time in the UN's style is read as the ordinary one."""
        return bool(self.role)

    @property
    def mends_case(self) -> bool:
        """Whether a training line with no capital is taken to have lost them."""
        return bool(self.role) and not self.tokenized and not self.rules.is_arabic

    @property
    def is_analysed(self) -> bool:
        """Whether its tokens are words that an analyser can tag and lemmatise."""
        return bool(self.rules.analyzer) and not self.tokenized and self.segment != "bpe"

    @property
    def is_arabic_source(self) -> bool:
        """Whether it cuts ordinary Arabic into clitics, to be translated."""
        return self.role == "source" and self.segment == "clitics" and not self.tokenized

    @cached_property
    def rules(self) -> Language:
        """The language. A model that did not record it has the rules of Arabic or of English."""
        if not self.language_tag:
            return ARABIC if self.language == ARABIC.code else ENGLISH
        return replace(language_named(self.language_tag), cuts_characters=self.cuts_characters)

    def learn(
        self,
        types: Sequence[str],
        blocks: Iterable[TokenizedText],
        bpe_merges: int,
        workers: Workers = _ALONE,
    ) -> tuple["Preparer", Recipe]:
        """Return a preparer that has learned a text's spellings, cases and merges, and its recipe.

        The text has been through `mark`, and comes in `blocks` that all have these `types`.
        """
        learned, words = self, self._tokenize(types, workers)
        marks = SentenceMarks.of(words.types)
        counts = np.zeros((len(PLACES), len(words.types)), np.int64)
        for raw in blocks:
            text, _ = words.split(raw.ids, raw.bounds)
            places = marks.places(text, self.mends_case).astype(np.intp)
            np.add.at(counts.ravel(), places * counts.shape[1] + text.ids, 1)
        if not self.tokenized:
            prose = [n for n, word in enumerate(words.types) if not word.endswith(END)]
            written, totals = [words.types[n] for n in prose], counts.sum(0)[prose]
            learned = replace(self, cases=learn_cases(written, counts[INSIDE, prose], totals))
            if self.rules.is_arabic:
                by_word = dict(zip(written, totals.tolist(), strict=True))
                spellings = learn_spellings(by_word) | TEXT_RULES["arabic_punctuation"]
                if self.segment == "clitics":  # Many writers put a space after it.
                    spellings[self.segmentation.bare(CONJUNCTION)] = CONJUNCTION
                learned = replace(learned, spellings=spellings)
        regular, forms = learned._regularize(words.types)
        if self.segment == "bpe":
            from smt.translation.preparation.bpe import learn_merges

            totals = np.bincount(forms.ravel(), counts.ravel()).astype(np.int64)
            by_word = {word: n for word, n in zip(regular, totals.tolist(), strict=True) if n}
            learned = replace(learned, bpe_codes=learn_merges(by_word, bpe_merges))
        return learned, learned._recipe(words, marks, regular, forms, workers)

    def mark(self, lines: Sequence[str]) -> Sequence[str]:
        if self.tokenized:
            return without_reserved(lines)
        return mark_lines(lines, self.classes, self.reads_styled_times)

    def prepare(self, raw: TokenizedText) -> PreparedText:
        """The model's tokens for text whose literals are marked."""
        words = self._tokenize(raw.types)
        marks = SentenceMarks.of(words.types)
        return self._recipe(words, marks, *self._regularize(words.types)).apply(raw)

    def prepare_lines(self, lines: Sequence[str]) -> list[list[str]]:
        """Return the model's tokens for sentences of ordinary text."""
        prepared = self.prepare(TokenizedText.from_lines(self.mark(lines)))
        return list(self.trimmed(prepared).text.token_lists())

    def trimmed(self, sentences: PreparedText) -> PreparedText:
        """Leave out the conjunction that opens so many Arabic sentences, and is not translated."""
        return sentences.without_opening(CONJUNCTION) if self.is_arabic_source else sentences

    def prepare_terms(self, terms: Sequence[str]) -> list[list[str]]:
        """Return the model's tokens for parts of sentences."""
        return replace(self, role="").prepare_lines(terms)

    def prepare_names(self, names: Sequence[str]) -> list[list[str]]:
        """Return the model's tokens for names, which keep their case and spelling."""
        return self._for_names.prepare_lines(names)

    @cached_property
    def _for_names(self) -> "Preparer":
        return replace(self, tokenized=True)

    def restore(self, sentences: Sequence[list[str]]) -> list[str]:
        """Return ordinary text for sentences of the model's tokens."""
        types = list({token for tokens in sentences for token in tokens})
        texts = [unescape(token) for token in types]
        pieces = dict(zip(types, texts, strict=True))
        for index, (span, *_) in ({} if self.tokenized else literals_by_index(texts)).items():
            if span.text == texts[index]:
                pieces[types[index]] = mark(
                    NUMBER if span.kind is Kind.NUMBER else AS_WRITTEN, index
                )
        joined = self.segmentation.join([[pieces[token] for token in own] for own in sentences])
        lines = (self.detokenize(self.capitalize(words)) for words in joined)
        return [MARK.sub(lambda found: texts[int(payload_of(found[0]))], line) for line in lines]

    def capitalize(self, words: list[str]) -> list[str]:
        if self.tokenized or self.rules.is_arabic:
            return words
        from smt.translation.preparation.tokenizing import capitalize

        return capitalize(words)

    def detokenize(self, words: list[str]) -> str:
        if self.tokenized:
            return " ".join(words)
        from smt.translation.preparation.tokenizing import detokenize

        return detokenize(words, self.language, self.rules)

    def word_ends(self, line: str, words: Sequence[str]) -> list[int]:
        """Where each word ends in the line that `detokenize` made of them."""
        visible = [position for position, character in enumerate(line, 1) if character != " "]
        sizes = (len(word if self.tokenized else word.replace(HYPHEN, "-")) for word in words)
        return [visible[count - 1] if count else 0 for count in accumulate(sizes)]

    def literal_keys(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        """A key for each of the model's tokens that a translation must keep, and 0 for the rest.

        The user cut tokenised text, so there only a token that is one whole literal counts.
        """
        if self.classes:
            return class_keys(tokens)
        texts = list(map(unescape, tokens))
        chosen = [
            index
            for index, (span, *_) in literals_by_index(texts).items()
            if not self.tokenized or (span.text == texts[index] and span.kind is not Kind.TAG)
        ]
        return keys_of(tokens, chosen) | class_keys(tokens) * (not self.tokenized)

    @cached_property
    def segmentation(self) -> Segmentation:
        if self.segment == "bpe":
            from smt.translation.preparation.bpe import BpeSegmentation

            return BpeSegmentation(self.bpe_codes)
        return (
            CliticSegmentation(self.spaces_numbers) if self.segment == "clitics" else WholeWords()
        )

    def save(self, path: PathLike) -> None:
        arrays = {
            "careless": pack_strings(self.spellings),
            "proper": pack_strings(self.spellings.values()),
            "cased": pack_strings(self.cases.values()),
            "bpe_codes": pack_strings(self.bpe_codes),
        }
        settings = {name: getattr(self, name) for name in _SETTINGS + _LATER_SETTINGS}
        save_folder(path, _KIND, _VERSION, settings, arrays, {}, overwrite=True)

    @classmethod
    def load(cls, path: PathLike) -> "Preparer":
        folder = load_folder(path, _KIND, _VERSION)
        with opening(path):
            return cls._from_folder(folder)

    @classmethod
    def _from_folder(cls, folder: ModelFolder) -> "Preparer":
        names = "careless", "proper", "cased", "bpe_codes"
        strings = {name: unpack_strings(folder.arrays[name]) for name in names}
        loaded = cls(
            **{name: folder.settings[name] for name in _SETTINGS},
            **{name: folder.settings[name] for name in _LATER_SETTINGS if name in folder.settings},
            spellings=dict(zip(strings["careless"], strings["proper"], strict=True)),
            cases={form.lower(): form for form in strings["cased"]},
            bpe_codes=strings["bpe_codes"],
        )
        require(loaded.segment in SEGMENTATIONS, "it names an unknown way of cutting words")
        flags = loaded.tokenized, loaded.fold_case, loaded.classes, loaded.cuts_characters
        require(all(isinstance(flag, bool) for flag in flags), "a setting is not true or false")
        require(loaded.role in _ROLES, "it is for neither a source nor a target")
        require(isinstance(loaded.language, str) and loaded.rules, "it names no language")
        return loaded

    def _tokenize(self, types: Sequence[str], workers: Workers = _ALONE) -> CutTypes:
        if self.tokenized:
            return CutTypes(
                list(types), np.arange(len(types), dtype=np.int32), np.arange(len(types) + 1)
            )
        from smt.translation.preparation.tokenizing import tokenize_words

        return CutTypes.made_by(
            lambda words: tokenize_words(words, self.language, self.rules), types, workers
        )

    def _regularize(self, words: list[str]) -> tuple[list[str], NDArray[np.int32]]:
        """Return the distinct regular forms of `words`, and `Recipe.forms`, which indexes them.

        Unless every word takes its commonest case, an unknown one may be a name, and is left alone.
        """
        if self.tokenized:
            return words, np.tile(np.arange(len(words), dtype=np.int32), (len(PLACES), 1))
        respelled = list(map(self.spellings.get, words, words))
        lower = list(map(str.lower, respelled))
        usual = list(map(self.cases.get, lower, lower if self.fold_case else respelled))
        for number, word in enumerate(words):
            if word.endswith(END):
                leans = self.segment == "clitics" or word.startswith(START)
                usual[number] = respelled[number] = token_of(word) if leans else word[:-1]
        regular, forms = number_strings((usual if self.fold_case else respelled) + usual)
        forms = forms.reshape(2, len(words))[[INSIDE, FIRST, FIRST]]
        if self.mends_case and self.rules.code == ENGLISH.code:
            for ending in set(TEXT_RULES["after_apostrophe"]).intersection(words):
                forms[IN_LOWERED_LINE, words.index(ending)] = len(regular)
                regular.append(f"'{ending}")
        return regular, forms

    def _recipe(
        self,
        words: CutTypes,
        marks: SentenceMarks,
        regular: list[str],
        forms: NDArray[np.int32],
        workers: Workers = _ALONE,
    ) -> Recipe:
        pieces = CutTypes.made_by(self.segmentation.split, regular, workers)
        written = list(map(self.segmentation.bare, pieces.types))
        written += (
            word if word.startswith(START) else word.removesuffix(END) for word in words.types
        )
        escaped = pieces._replace(types=list(map(escape, pieces.types)))
        return Recipe(words, marks, forms, escaped, written)
