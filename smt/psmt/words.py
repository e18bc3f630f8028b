"""The decoder as a `WordModel`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from bitext.text.vocabulary import bounds_of, expand_ranges, number_strings
from fsa_translit.automaton.rules import Script
from smt.translation.decoder import Decoder, Guess, Job, Model, Token

POP_LIMIT = 50  # With no reordering and a trigram of letters, few hypotheses differ.
_LEAST_NBEST, _COST_OF_AN_EDIT, _LEAST_SCORE = 10, 5.0, -20.0


def job_of(model: Model, words: Sequence[str]) -> Job:
    """A letter that no phrase has by itself may be dropped, at the cost of an unknown word."""
    sentences = [[Token(letter, letter) for letter in word] for word in words]
    return Job.of(model, sentences, lambda letters: [[Guess([])] for _ in letters])


@dataclass(frozen=True)
class DecoderWords:
    """Spells single words with a phrase-based model for each direction."""

    models: Mapping[Script, Model]
    words_at_a_time = 2000

    @property
    def directions(self) -> Sequence[Script]:
        return list(self.models)

    def propose(self, words: Sequence[str], to: Script, beam: int) -> list[dict[str, float]]:
        """A probability is a share of the n-best list. A word left with no letters gets any one."""
        model, proposals = self.models[to], []
        job, weights = job_of(model, words), model.config.weights
        nbest = max(beam, _LEAST_NBEST)
        for found in Decoder(model, max(POP_LIMIT, nbest)).decode(job, weights, nbest):
            scores, bounds = found.features @ weights, found.bounds
            scores -= np.logaddexp.reduceat(scores, bounds[:-1]).repeat(np.diff(bounds))
            for first, end in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
                rows = range(first, min(end, first + beam))
                spelled = {"".join(found.words_of(row, job)): float(scores[row]) for row in rows}
                spelled.pop("", None)
                proposals.append(spelled or {job.target_words[0]: _LEAST_SCORE})
        return proposals

    def score(
        self, words: Sequence[str], spellings: Sequence[str], to: Script
    ) -> NDArray[np.float32]:
        """The decoder cannot be forced, so a spelling is taken as an edited one of its ten best."""
        if not words:
            return np.empty(0, np.float32)
        distinct, numbers = number_strings(words)
        proposals = self.propose(distinct, to, _LEAST_NBEST)
        texts = [text for proposed in proposals for text in proposed]
        scores = np.array([score for proposed in proposals for score in proposed.values()])
        counts = np.array(list(map(len, proposals)))
        sizes = counts[numbers]
        rows = expand_ranges(bounds_of(counts)[numbers], sizes)
        wanted = np.repeat(np.array(spellings, object), sizes).tolist()
        edits = cpdist(wanted, [texts[row] for row in rows.tolist()], scorer=Levenshtein.distance)
        edited = scores[rows] - _COST_OF_AN_EDIT * edits
        return np.logaddexp.reduceat(edited, bounds_of(sizes)[:-1]).astype(np.float32)
