"""The cells of a shard that are worth comparing letter by letter."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.initialisms import letters_spelled
from aligner.cognates.readings import Reading, Readings
from aligner.cognates.skeletons import NO_SKELETON, Ints, consonant_counts, match_skeletons
from aligner.corpus.shards import Cells, Corpus, Shard
from bitext.runtime.workers import together
from bitext.text.code_points import Trait
from bitext.text.word_array import WordArray

# Short skeletons agree by chance, so a word without a capital needs more consonants.
_SHORTEST_NAME = 2
_CONSONANTS_FOR_EXACT = 3
_CONSONANTS_FOR_LENIENT = 4
_NAME_CONSONANTS_FOR_LENIENT = 3


class CognateCandidates(NamedTuple):
    identical: Cells
    similar: Cells
    source_form: Ints  # For each similar cell.
    target_reading: NDArray[np.int64]


@dataclass(frozen=True)
class SkeletonIndex:
    """What the search needs to know of each row of the two segment tables."""

    corpus: Corpus
    source: Readings
    target: Readings
    source_identity: Ints
    target_identity: Ints
    source_skeletons: Ints
    target_skeletons: Ints
    lenient: NDArray[np.bool_]
    capitalised: NDArray[np.bool_]  # For each source form.
    letters_spelled: Ints
    arabic: NDArray[np.bool_]  # For each target form.

    @classmethod
    def of(cls, corpus: Corpus, across_scripts: bool, threads: int | None) -> "SkeletonIndex":
        """`across_scripts` says whether Arabic-script words can be compared with Latin ones."""
        has_clitics = corpus.has_arabic_target and corpus.target.language.is_arabic
        source, target = together(
            partial(Readings.of, corpus.source.segments, with_clitics=False),
            partial(Readings.of, corpus.target.segments, with_clitics=has_clitics),
            threads=threads,
        )
        source_forms, target_forms = source.segments.form_ids, target.segments.form_ids
        _, identity = WordArray.joined([source.plain, target.plain]).numbered()
        source_identity, target_identity = (
            identity[: len(source.plain)],
            identity[len(source.plain) :],
        )
        shared = np.bincount(target_identity, minlength=len(identity)) > 0
        source_identity[~shared[source_identity]] = NO_SKELETON

        forms = source.segments.form_array
        capitalised = (forms.traits.first & Trait.UPPER > 0) & (forms.lengths >= _SHORTEST_NAME)
        name = capitalised[source_forms]
        skeletons = source.skeletons[:, Reading.STEM]
        consonants = consonant_counts(skeletons)
        skeletons = np.where(name | (consonants >= _CONSONANTS_FOR_EXACT), skeletons, NO_SKELETON)
        lenient = consonants >= np.where(
            name, _NAME_CONSONANTS_FOR_LENIENT, _CONSONANTS_FOR_LENIENT
        )
        readings = target.skeletons
        arabic = target.plain.traits.some & Trait.ARABIC > 0
        if not across_scripts and corpus.has_arabic_target:
            readings[arabic[target_forms]] = NO_SKELETON
        return cls(
            corpus,
            source,
            target,
            source_identity[source_forms],
            target_identity[target_forms],
            skeletons,
            readings,
            lenient,
            capitalised,
            letters_spelled(forms),
            arabic,
        )

    def search(self, shard: Shard) -> CognateCandidates:
        source_rows = self.corpus.source.rows.take(shard.source.rows)
        target_rows = self.corpus.target.rows.take(shard.target.rows)
        same = matching_entries(
            self.source_identity.take(source_rows),
            shard.source.bounds,
            np.zeros(len(source_rows), bool),
            self.target_identity.take(target_rows),
            shard.target.bounds,
        )
        skeletons = self.target_skeletons.take(target_rows, axis=0).ravel()
        present = np.flatnonzero(skeletons != NO_SKELETON)
        source, entry = matching_entries(
            self.source_skeletons.take(source_rows),
            shard.source.bounds,
            self.lenient.take(source_rows),
            skeletons[present],
            present.searchsorted(shard.target.bounds * len(Reading)),
        )
        target, reading = np.divmod(present[entry], len(Reading))
        return CognateCandidates(
            shard.cells(*same),
            shard.cells(source, target),
            self.source.segments.form_ids[source_rows[source]],
            target_rows[target].astype(np.int64) * len(Reading) + reading,
        )


def matching_entries(
    source: Ints,
    source_bounds: NDArray[np.int64],
    lenient: NDArray[np.bool_],
    target: Ints,
    target_bounds: NDArray[np.int64],
) -> Ints:
    capacity = 2 * len(source)
    while True:
        found = np.empty((2, capacity), np.int32)
        size = match_skeletons(source, source_bounds, lenient, target, target_bounds, found)
        if size <= capacity:
            return found[:, :size]
        capacity = size
