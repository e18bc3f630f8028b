"""Aligning the sentences of pairs of documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from aligner.sentences.beads import Bead, SentenceAlignment
from aligner.sentences.dictionary import has_word_model, load_word_model
from aligner.sentences.hints import hints_of
from aligner.sentences.search import find_beads
from aligner.sentences.vectors import SentenceEncoder, SentenceVectors
from aligner.sentences.words import SentenceWords
from bitext.documents import Sentence
from bitext.documents.numbering import label_length
from bitext.languages import Language
from bitext.runtime.workers import Workers, together
from bitext.text.vocabulary import TokenizedText, bounds_of, join_lines

_COPIED_END = 8  # Characters. A copy starts or ends as its source does, which is quick to rule out.
_FEWEST_COPIED_WORDS, _COPIED_SHARE = 3, 0.85

_Found = tuple[int, int, float]  # A bead's numbers of source and target sentences, and its score.


class DocumentPair(NamedTuple):
    """A document and its translation. A sentence with no text stands for a blank line."""

    name: str
    source: Sequence[Sentence]
    target: Sequence[Sentence]


def align_documents(
    documents: Sequence[DocumentPair],
    languages: tuple[Language, Language],
    encoder: SentenceEncoder | None,
    workers: Workers,
) -> SentenceAlignment:
    """Align each pair of documents by itself, with what all of them together teach."""
    filled = [[[s for s in side if s.text] for side in document[1:]] for document in documents]
    found = _search([sides for sides in filled if all(sides)], languages, encoder, workers)
    beads: list[Bead] = []
    for document, (source, target) in zip(documents, filled, strict=True):
        alone = iter([(1, 0, 1.0)] * len(source) + [(0, 1, 1.0)] * len(target))
        beads += _beads(document, found if source and target else alone, languages)
    return SentenceAlignment(beads, languages)


def _search(
    documents: Sequence[Sequence[Sequence[Sentence]]],
    languages: tuple[Language, Language],
    encoder: SentenceEncoder | None,
    workers: Workers,
) -> Iterator[_Found]:
    if not documents:
        return iter(())
    sides = list(zip(*documents, strict=True))
    walls = np.array([bounds_of(np.array(list(map(len, side)))) for side in sides], np.int32)
    sentences = [list(chain.from_iterable(side)) for side in sides]
    lines = [[sentence.text for sentence in side] for side in sentences]
    lemmas = has_word_model(*languages)
    workers.progress("reading words", 0, 0)

    def read(side: int) -> SentenceWords:
        tokens = TokenizedText.from_utf8(join_lines(lines[side]))
        return SentenceWords.of(tokens, languages[side], lemmas, workers.threads)

    source, target, hints, _ = together(
        partial(read, 0),
        partial(read, 1),
        partial(hints_of, *sentences),
        partial(load_word_model, *languages),
        threads=workers.threads,
    )
    vectors = None
    if encoder is not None:
        vectors = SentenceVectors.of(list(map(encoder.vectors, lines)), (source, target))
    spans, scores = find_beads((source, target), walls, hints, vectors, workers)
    return zip(*(column.tolist() for column in (*spans.sizes, scores.round(3))), strict=True)


def _beads(
    document: DocumentPair, found: Iterator[_Found], languages: tuple[Language, Language]
) -> Iterator[Bead]:
    """Take beads from `found` until the document is used up. A blank line gets one of its own."""
    source, target = _Cursor(document.source, languages[0]), _Cursor(document.target, languages[1])
    are_two_languages = languages[0].code != languages[1].code
    while True:
        for n in source.take_blanks():
            yield Bead("", "", 1.0, (n,), (), document.name)
        for n in target.take_blanks():
            yield Bead("", "", 1.0, (), (n,), document.name)
        if source.is_at_end and target.is_at_end:
            return
        source_size, target_size, score = next(found)
        left, left_numbers = source.take(source_size)
        right, right_numbers = target.take(target_size)
        number = document.source[left_numbers[0]].number if left and right else None
        if number is not None and number == document.target[right_numbers[0]].number:
            left, right = _labelled_alike(left, right)
        bead = Bead(left, right, score, left_numbers, right_numbers, document.name)
        if are_two_languages and _is_copy(left, right):
            yield from _taken_apart(bead, document)
        else:
            yield bead


def _is_copy(left: str, right: str) -> bool:
    """Whether this is prose that was left untranslated, and not a name, a number or a code."""
    if left[:_COPIED_END] != right[:_COPIED_END] and left[-_COPIED_END:] != right[-_COPIED_END:]:
        return False
    words = Counter(left.split()), Counter(right.split())
    shared = words[0] & words[1]
    prose = sum(n for word, n in shared.items() if word.isalpha() and word == word.lower())
    longest = max(words[0].total(), words[1].total())
    return prose >= _FEWEST_COPIED_WORDS and shared.total() >= _COPIED_SHARE * longest


def _taken_apart(bead: Bead, document: DocumentPair) -> Iterator[Bead]:
    """Each of a bead's sentences as one that has no counterpart."""
    for n in bead.source_sentences:
        yield Bead(document.source[n].text, "", bead.score, (n,), (), document.name)
    for n in bead.target_sentences:
        yield Bead("", document.target[n].text, bead.score, (), (n,), document.name)


def _labelled_alike(left: str, right: str) -> tuple[str, str]:
    """A number that one side has typed and the other gets from a list is kept in neither text."""
    labels = label_length(left), label_length(right)
    if all(labels):
        return left, right
    return left[labels[0] :].lstrip() or left, right[labels[1] :].lstrip() or right


class _Cursor:
    """Hands out a document's sentences in order."""

    def __init__(self, sentences: Sequence[Sentence], language: Language) -> None:
        self._texts: list[str | None] = [*(sentence.text for sentence in sentences), None]
        self._next = 0
        # Thai has no spaces between words, but has them between sentences.
        self._space = "" if language.script in ("Hani", "Jpan") else " "

    @property
    def is_at_end(self) -> bool:
        return self._texts[self._next] is None

    def take_blanks(self) -> Sequence[int]:
        if self._texts[first := self._next] != "":
            return ()
        while self._texts[self._next] == "":
            self._next += 1
        return range(first, self._next)

    def take(self, count: int) -> tuple[str, tuple[int, ...]]:
        """Give the text and numbers of the next sentences, with any blank lines between them."""
        first = self._next
        if count == 1 and (only := self._texts[first]):
            self._next += 1
            return only, (first,)
        for _ in range(count):
            self.take_blanks()
            self._next += 1
        text = self._space.join(filter(None, self._texts[first : self._next]))
        return text, tuple(range(first, self._next))
