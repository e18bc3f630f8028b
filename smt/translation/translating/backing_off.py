"""Offering translations through lemmas for the words that the corpus has seldom or never."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bitext.languages import Language
from smt.translation.decoder import Forced, Guess
from smt.translation.morphology.factors import factor_of
from smt.translation.morphology.model import FactoredModel, template_of
from smt.translation.preparation.classes import key_of
from smt.translation.translating.sentences import SourceSentence
from smt.translation.translating.unknown_words import is_common_word

_RARE = 2
_FORM_SHARE = 0.2  # It stands for P(source word | its lemma).


@dataclass(frozen=True)
class LemmaBackoff:
    model: FactoredModel
    language: Language
    """That of the source."""

    def offer(self, sentences: Sequence[SourceSentence]) -> None:
        """Let generated phrases compete with the table's. The tokens must have their lemmas."""
        places = [(s, p) for s in sentences for p in s.free_positions() if s.tokens[p].lemma]
        keys = np.array([key_of(s.tokens[p].word) for s, p in places], np.int64)
        counts = self.model.counts(keys)
        spans, lemmas, templates = [], [], []
        for number in np.flatnonzero(counts <= _RARE).tolist():
            sentence, position = places[number]
            if not is_common_word(token := sentence.tokens[position]):
                continue
            word, lemma = map(self.language.fold, (token.word, token.lemma))
            joins = position and sentence.is_free(position - 1, position)
            joins = joins and not sentence.has_markup_within(position - 1, position + 1)
            for before in [sentence.tokens[position - 1].word, ""] if joins else [""]:
                spans.append((sentence, position - bool(before), position + 1, counts[number]))
                lemmas.append(lemma)
                templates.append(template_of(before, factor_of(word, lemma)))
        for span, phrases in zip(spans, self.model.translate(lemmas, templates), strict=True):
            sentence, start, end, count = span
            scores = 1.0, math.log1p(count), end - start - 1.0
            guesses = [
                Guess(words, (_FORM_SHARE * backward,) * 2 + (forward,) * 2, scores=scores)
                for words, forward, backward in phrases
            ]
            sentence.constraints.forced += [Forced(start, end, guesses, "inclusive")] * bool(
                guesses
            )
