"""Offering translations through lemmas for the words that the corpus has seldom or never."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bitext.languages import Language
from smt.translation.decoder import Forced, Guess
from smt.translation.morphology.factors import factor_of
from smt.translation.morphology.model import FactoredModel, template_of
from smt.translation.preparation.classes import key_of
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.unknown_words import is_common_word

_RARE = 2  # occurrences at most
_FORM_SHARE = 0.2  # It stands for P(source word | its lemma).


class _RarePhrase(NamedTuple):
    """A rare word, alone or with the word before it."""

    sentence: SourceSentence
    start: int
    end: int
    occurrences: int
    lemma: str
    template: str


def offer_through_lemmas(
    sentences: Sequence[SourceSentence], model: FactoredModel, source: Language
) -> None:
    """Let generated phrases compete with the table's. The tokens must have their lemmas."""
    rare = list(_rare_phrases(sentences, model, source))
    found = model.translate([own.lemma for own in rare], [own.template for own in rare])
    for (sentence, start, end, occurrences, *_), phrases in zip(rare, found, strict=True):
        scores = 1.0, math.log1p(occurrences), end - start - 1.0
        guesses = []
        for words, forward, lemma_backward in phrases:
            backward = _FORM_SHARE * lemma_backward
            guesses.append(Guess(words, (backward, backward, forward, forward), scores=scores))
        if guesses:
            sentence.constraints.forced.append(Forced(start, end, guesses, "inclusive"))


def _rare_phrases(
    sentences: Sequence[SourceSentence], model: FactoredModel, source: Language
) -> Iterator[_RarePhrase]:
    places = [(s, p) for s in sentences for p in s.free_positions() if s.tokens[p].lemma]
    counts = model.counts(np.array([key_of(s.tokens[p].word) for s, p in places], np.int64))
    for number in np.flatnonzero(counts <= _RARE).tolist():
        sentence, position = places[number]
        if not is_common_word(token := sentence.tokens[position]):
            continue
        word, lemma = map(source.fold, (token.word, token.lemma))
        befores = [""]
        if position and sentence.is_free(position - 1, position):
            is_parted = sentence.has_markup_within(position - 1, position + 1)
            befores += [sentence.tokens[position - 1].word] * (not is_parted)
        for size, before in enumerate(befores):
            template = template_of(before, factor_of(word, lemma))
            yield _RarePhrase(
                sentence, position - size, position + 1, counts[number], lemma, template
            )
