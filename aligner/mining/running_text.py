"""The written words of a text, each with its clitics, lemma and tag."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS, Analysis, analyze
from aligner.corpus.shards import ShardSide
from aligner.corpus.written_words import WrittenWords
from bitext.kernels.hashing import number_keys, run_keys
from bitext.languages import Language
from bitext.segmenter import Kind
from bitext.segmenter.clitics import load_clitics
from bitext.text.code_points import LINE_FEED
from bitext.text.folding import fold_words
from bitext.text.segmented import SegmentedText, segment_text
from bitext.text.vocabulary import TokenizedText, bounds_of, expand_ranges, lengths_of
from bitext.text.word_array import WordArray

Indices = NDArray[np.integer]

_TAGS = np.array([*UPOS, ""], object)


class Word(NamedTuple):
    """A distinct written word. `proclitics` and `pronoun` are as the segmenter cuts them."""

    proclitics: tuple[str, ...]
    stem: str
    pronoun: str
    lemma: str
    tag: str
    kind: Kind

    @property
    def written(self) -> str:
        return _attached(*self[:3]) if self.proclitics or self.pronoun else self.stem


@lru_cache(1 << 16)
def _attached(proclitics: tuple[str, ...], stem: str, pronoun: str) -> str:
    return load_clitics().attach(proclitics, stem, pronoun)


class RunningText:
    """Line n has the running words `bounds[n]:bounds[n + 1]`, and w is the distinct word `ids[w]`.

    It is the running segments `first[w]:first[w + 1]` of `text`, of which `head[w]` is the stem.
    Without an `analysis`, one is made if the language has an analyser.

    Attributes:
        stems, lemmas, has_clitics: Those of each distinct word.
    """

    def __init__(self, text: SegmentedText, analysis: Analysis | None = None) -> None:
        if analysis is None and text.language.analyzer:
            analysis = analyze(text, text.language)
        self.text, table = text, text.segments
        everything = ShardSide(np.arange(len(text.rows), dtype=np.int32), text.bounds)
        self.bounds, self.of_segment, self.first, self.head = WrittenWords.of(text, everything)
        segments = (table.form_ids * np.int32(len(Kind)) + table.kind).take(text.rows)
        keys = run_keys(segments, self.first[:-1], lengths_of(self.first))
        if analysis:
            keys += analysis.lemma_ids.take(self.head) * len(UPOS) + analysis.tags.take(self.head)
        self.ids, self._examples = number_keys(keys)
        heads = self.head[self._examples]
        self.stems = self.lemmas = table.form_array.take(table.form_ids[text.rows[heads]])
        self._tags = analysis.tags[heads] if analysis else np.full(len(heads), len(UPOS))
        if analysis:
            self.lemmas = analysis.lemma_array.take(analysis.lemma_ids[heads])
        self.has_clitics = lengths_of(self.first)[self._examples] > 1
        self._words: dict[int, Word] = {}

    @classmethod
    def of_lines(cls, lines: Sequence[str], language: Language) -> "RunningText":
        return cls(segment_text(TokenizedText.from_lines(lines), language))

    def words(self, ids: Indices) -> list[Word]:
        """Return these distinct words. Most of a text's are never asked for, and so never made."""
        numbers = ids.tolist()
        if new := list(set(numbers).difference(self._words)):
            self._words.update(zip(new, self._made(np.array(new)), strict=True))
        return list(map(self._words.__getitem__, numbers))

    def at(self, places: Indices) -> list[Word]:
        """Return these running words."""
        return self.words(self.ids[places])

    def are_tagged(self, tags: Sequence[str], places: Indices) -> NDArray[np.bool_]:
        """Say whether each running word has one of these tags. Without an analysis it is empty."""
        return np.isin(_TAGS, tags)[self._tags[self.ids[places]]]

    @cached_property
    def letters(self) -> NDArray[np.uint64]:
        """The `letter_sets` of the distinct words, folded and with their clitics."""
        text, first = self.text, self.first[self._examples]
        of_form = letter_sets(fold_words(text.segments.form_array, text.language))
        sizes = self.first[self._examples + 1] - first
        forms = text.segments.form_ids[text.rows[expand_ranges(first, sizes)]]
        return np.bitwise_or.reduceat(of_form[forms], bounds_of(sizes)[:-1])

    def line_of(self, places: Indices) -> NDArray[np.intp]:
        return self.bounds.searchsorted(places, "right") - 1

    def _made(self, ids: Indices) -> list[Word]:
        text, table, examples = self.text, self.text.segments, self._examples[ids]
        first, head, end = self.first[examples], self.head[examples], self.first[examples + 1]
        rows = text.rows[expand_ranges(first, end - first)]
        forms, stems = table.form_array.take(table.form_ids[rows]).strings, head - first
        edges = pairwise(bounds_of(end - first).tolist())
        kinds = table.kind[text.rows[head]].tolist()
        rest = zip(self.lemmas.take(ids), _TAGS[self._tags[ids]].tolist(), kinds, strict=True)
        return [
            Word(tuple(forms[a : a + n]), forms[a + n], "".join(forms[a + n + 1 : b]), *others)
            for (a, b), n, others in zip(edges, stems.tolist(), rest, strict=True)
        ]

    def extent(self, first: int, last: int) -> tuple[int, int, int, int]:
        """Return the token and character where these words start, and those where they end."""
        text, segments = self.text, [self.first[first], self.first[last + 1] - 1]
        tokens, rows = text.token[segments].tolist(), text.rows[segments]
        start, end = int(text.segments.start[rows[0]]), int(text.segments.end[rows[1]])
        return tokens[0], start, tokens[1], end

    def as_written(self, tokens: list[str], first: int, last: int) -> str:
        """Quote these words from the `tokens` of their line."""
        first_token, start, last_token, end = self.extent(first, last)
        tokens = tokens[first_token : last_token + 1]
        tokens[-1] = tokens[-1][:end]
        return " ".join(tokens)[start:]


def letter_sets(words: WordArray) -> NDArray[np.uint64]:
    """Give each word a bit for each of its letters. Those of one alphabet have different bits."""
    bits = (words.codes != LINE_FEED).astype(np.uint64) << words.codes % 64
    return np.bitwise_or.reduceat(bits, words.bounds[:-1])
