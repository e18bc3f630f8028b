"""What a model knows about words out of context."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bitext.segmenter.features import Keys, KeyTable

FIELDS = (
    *("lexicon", "lemma_of", "listed_name", "cue", "usual_tag", "other_tag"),
    *("count", "marked", "projected_tag", "projected_name", "plural", "related"),
)
"""The columns of a profile, which `data/features.toml` describes. In each, 0 is unknown."""

LEXICON, LEMMA_OF, RELATED = map(FIELDS.index, ("lexicon", "lemma_of", "related"))

Column = tuple[str, Keys, NDArray[np.integer]]
"""A field, and the bits to set in it for each key."""

_MOST_PROFILES = 1 << 16


def pair_keys(forms: Keys, lemmas: Keys) -> Keys:
    """The key under which the list says that a form and a lemma share a translation."""
    return forms * np.uint32(0x9E3779B1) + lemmas


@dataclass(frozen=True)
class WordList:
    """Each hashed word has one of the distinct `profiles`. Profile 0 is all zeros."""

    table: KeyTable
    profiles: NDArray[np.uint8]

    @classmethod
    def of(cls, columns: Iterable[Column]) -> "WordList":
        columns = list(columns)
        keys = np.unique(np.concatenate([keys[values > 0] for _, keys, values in columns]))
        rows = np.zeros((len(keys) + 1, len(FIELDS)), np.uint8)
        for field, words, values in columns:
            places, bits = keys.searchsorted(words[values > 0]), values[values > 0].astype(np.uint8)
            np.bitwise_or.at(rows[:, FIELDS.index(field)], places, bits)
        _, first, profile, counts = np.unique(
            rows.view(f"V{len(FIELDS)}").ravel(),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        # Profiles are numbered in 16 bits, so words with the very rarest would be unknown.
        kept = np.concatenate([[0], 1 + np.argsort(-counts[1:], kind="stable")])[:_MOST_PROFILES]
        number = np.zeros(len(counts), np.uint16)
        number[kept] = np.arange(len(kept))
        return cls(KeyTable(keys, number[profile[:-1]]), rows[first[kept]])

    def profile(self, keys: Keys) -> NDArray[np.uint8]:
        return self.profiles.take(self.table.look_up(keys), axis=0)
