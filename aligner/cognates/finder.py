"""Deciding which candidates are cognates, and how surely."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from aligner.cognates.candidates import CognateCandidates, SkeletonIndex
from aligner.cognates.initialisms import match_initialisms
from aligner.cognates.similarity import CognateTests, Likeness, compare, strength_of_odds
from aligner.cognates.skeletons import plain_spellings
from aligner.cognates.split_names import SplitNames
from aligner.corpus.evidence import Evidence
from aligner.corpus.shards import Cells, Corpus
from bitext.kernels.grouping import greatest_in_group, renumber
from bitext.kernels.hashing import number_keys
from bitext.runtime.workers import Workers
from bitext.text.code_points import Trait, encode
from bitext.text.vocabulary import bounds_of, distinct, expand_ranges
from bitext.text.word_array import WordArray
from fsa_translit import Transliterator

Floats = NDArray[np.float32]

_SETTLED = 0.5
_LEAST_STRENGTH = 0.02
_SAME_START_STRENGTH = 0.5
_BEST_MATCH_STRENGTH = 0.5

_SHORTEST_WORD = 4  # Jaro-Winkler says little about shorter words.
_SCORED_AT_A_TIME, _SPELLED_AT_A_TIME = 8_000, 500
_NOT_LETTERS = re.compile(r"[- 'ʿʾ]")
_ARTICLE = re.compile("^[AEae][a-z]h?-", re.MULTILINE)


def find_cognates(
    corpus: Corpus, transliterator: Transliterator | None, tests: CognateTests, workers: Workers
) -> list[Evidence]:
    """Each shard's cognates. What is found in a pair depends on that pair alone.

    Identical segments match. With a transliterator, so do words that it finds to be the same name.
    The rest are left to the paper's tests, on the romanised word if it is in Arabic script.
    """
    skeleton_index = SkeletonIndex.of(corpus, transliterator is not None, workers.threads)
    reads_arabic = transliterator is not None and corpus.has_arabic_target

    def search(index: int) -> tuple[CognateCandidates, SplitNames | None, list[Evidence]]:
        shard = corpus.shard(index)
        found = skeleton_index.search(shard)
        if not reads_arabic:
            return found, None, []
        initialisms = match_initialisms(corpus, shard, skeleton_index.letters_spelled)
        return found, SplitNames.find(skeleton_index, shard), [initialisms]

    if not corpus.shard_indices:
        return []
    searched = workers.gather("finding cognates", search, corpus.shard_indices)
    shards, split_names, initialisms = zip(*searched, strict=True)
    pairs, pair_ids = _distinct_pairs(skeleton_index, shards)
    odds_strength, split_odds = np.zeros(len(pairs.source), np.float32), []
    if transliterator is not None:
        across = np.flatnonzero(pairs.across_scripts)
        groups = [pairs.spell(across), *(names[:2] for names in split_names if names)]
        odds, *split_odds = _score(transliterator, groups, workers)
        odds_strength[across] = strength_of_odds(odds)

    def open_cells(index: int) -> NDArray[np.bool_]:
        return _still_open(
            skeleton_index, index, shards[index], pairs, pair_ids[index], odds_strength
        )

    undecided = workers.gather("finding cognates", open_cells, corpus.shard_indices)
    wanted = distinct(np.concatenate([ids[o] for ids, o in zip(pair_ids, undecided, strict=True)]))
    likeness = pairs.likeness(wanted, transliterator, tests, workers)

    def decide(index: int) -> Evidence:
        found, ids = shards[index], pair_ids[index]
        strength = odds_strength[ids]
        tested = undecided[index]
        by_tests = _strength_by_tests(found.similar.take(tested), likeness.take(ids[tested]), tests)
        strength[tested] = np.maximum(strength[tested], by_tests)
        kept = strength >= _LEAST_STRENGTH
        identical = Evidence(found.identical, np.ones(len(found.identical.source), np.float32))
        parts = [identical, Evidence(found.similar.take(kept), strength[kept])]
        if names := split_names[index]:
            parts += [names.evidence(split_odds[index]), *initialisms[index]]
        return Evidence.merged(parts)

    return workers.gather("finding cognates", decide, corpus.shard_indices)


@dataclass(frozen=True)
class _Pairs:
    """Distinct pairs of spellings, so that each is scored once."""

    source_words: WordArray
    target_words: WordArray
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    across_scripts: NDArray[np.bool_]
    long_enough: NDArray[np.bool_]

    def spell(self, chosen: NDArray[np.intp]) -> tuple[WordArray, WordArray]:
        source, target = self.source[chosen], self.target[chosen]
        return self.source_words.take(source), self.target_words.take(target)

    def likeness(
        self,
        wanted: NDArray[np.int32],
        transliterator: Transliterator | None,
        tests: CognateTests,
        workers: Workers,
    ) -> Likeness:
        """The best result of each test over a word's spellings, for the `wanted` pairs."""
        best = Likeness(np.zeros(len(self.source), bool), np.zeros(len(self.source), np.float32))
        if not len(wanted):
            return best
        # Word w has the spellings `first[w]:first[w] + sizes[w]`, at first just itself.
        spellings = [self.target_words]
        first, sizes = np.arange(len(self.target_words)), np.ones(len(self.target_words), int)
        if transliterator is not None:
            arabic = distinct(self.target[wanted[self.across_scripts[wanted]]])
            romanise = partial(_romanise, transliterator, self.target_words, tests.spellings)
            chunks = (
                np.array_split(arabic, len(arabic) // _SPELLED_AT_A_TIME + 1) if len(arabic) else []
            )
            spelled = workers.gather("comparing names", romanise, chunks)
            for chunk, (found, counts) in zip(chunks, spelled, strict=True):
                first[chunk] = sum(map(len, spellings)) + bounds_of(counts)[:-1]
                sizes[chunk] = counts
                spellings.append(found)
        words = self.target[wanted]
        pair, offered = wanted.repeat(sizes[words]), expand_ranges(first[words], sizes[words])
        each = compare(
            plain_spellings(self.source_words.take(self.source[pair])).strings,
            plain_spellings(WordArray.joined(spellings).take(offered)).strings,
            tests,
        )
        for result, values in zip(best, each, strict=True):
            np.maximum.at(result, pair, values)
        return best


def _score(
    transliterator: Transliterator, groups: Sequence[tuple[WordArray, WordArray]], workers: Workers
) -> list[Floats]:
    """The log odds of each group's pairs of words. A few large calls cost less than many."""
    latin, arabic = map(WordArray.joined, zip(*groups, strict=True))

    def score(first: int) -> Floats:
        sides = (words.part(first, first + _SCORED_AT_A_TIME).strings for words in (latin, arabic))
        return transliterator.score_pairs(*sides)

    scored = workers.gather("comparing names", score, range(0, len(latin), _SCORED_AT_A_TIME))
    odds = np.concatenate([np.empty(0, np.float32), *scored])
    edges = accumulate((len(words) for words, _ in groups), initial=0)
    return [odds[first:end] for first, end in pairwise(edges)]


def _distinct_pairs(
    skeleton_index: SkeletonIndex, shards: Sequence[CognateCandidates]
) -> tuple[_Pairs, list[NDArray[np.int32]]]:
    """The distinct pairs, and for each shard the pair of each similar cell."""
    forms = np.concatenate([found.source_form for found in shards])
    readings = np.concatenate([found.target_reading for found in shards])
    readings, reading_ids = renumber(readings, skeleton_index.target.skeletons.size)
    target_words, word_ids = skeleton_index.target.spell(readings).numbered()
    words = word_ids.take(reading_ids)
    pair_ids, firsts = number_keys(forms, words)
    source, target = forms.take(firsts), words.take(firsts)
    source_words = skeleton_index.source.segments.form_array
    source_arabic, target_arabic = (
        words.traits.some & Trait.ARABIC > 0 for words in (source_words, target_words)
    )
    long_enough = source_words.lengths[source] >= _SHORTEST_WORD
    across = target_arabic[target] & ~source_arabic[source]
    cuts = bounds_of(np.array([len(found.source_form) for found in shards]))[1:-1]
    pairs = _Pairs(source_words, target_words, source, target, across, long_enough)
    return pairs, np.split(pair_ids, cuts)


def _still_open(
    skeleton_index: SkeletonIndex,
    index: int,
    found: CognateCandidates,
    pairs: _Pairs,
    pair_ids: NDArray[np.int32],
    odds_strength: Floats,
) -> NDArray[np.bool_]:
    """The similar cells that go to the paper's tests: neither word has a sure partner yet."""
    shard = skeleton_index.corpus.shard(index)
    settled = odds_strength[pair_ids] >= _SETTLED
    undecided = pairs.long_enough[pair_ids]
    for span, similar, identical in zip(
        (shard.source, shard.target),
        shard.places(found.similar),
        shard.places(found.identical),
        strict=True,
    ):
        taken = np.zeros(len(span.rows), bool)
        taken[identical] = taken[similar[settled]] = True
        undecided &= ~taken[similar]
    # Romanising is the costly step, so across scripts it is kept for names, as in the paper.
    return undecided & (
        skeleton_index.capitalised[found.source_form] | ~pairs.across_scripts[pair_ids]
    )


def _strength_by_tests(cells: Cells, likeness: Likeness, tests: CognateTests) -> Floats:
    """The first letters are shared, or else no other word of the sentence is as similar."""
    word = cells._replace(target=np.zeros_like(cells.target)).keys()
    same_start, similarity = likeness
    best = (similarity == greatest_in_group(word, similarity)) & ~greatest_in_group(
        word, same_start
    )
    margin = (similarity - tests.least_similarity) / (1 - tests.least_similarity)
    graded = np.where(
        best & (margin >= 0), np.maximum(_BEST_MATCH_STRENGTH * margin, _LEAST_STRENGTH), 0
    )
    return np.where(same_start, _SAME_START_STRENGTH, graded).astype(np.float32)


def _romanise(
    transliterator: Transliterator, words: WordArray, top: int, chosen: NDArray[np.integer]
) -> tuple[WordArray, NDArray[np.int64]]:
    """The spellings of all the words, and how many each word has.

    An article is left off, and also kept as l, as it is in Algeria. With its vowel, it would give
    Al-Wazir the same first letters as Algeria.
    """
    asked = words.take(chosen).strings
    if hasattr(transliterator, "rough_spellings"):  # Every shipped backend is a `Romaniser`.
        ranked = transliterator.rough_spellings(asked, top)
    else:
        spelled = transliterator.transliterate(asked, top)
        ranked = [[spelling.text for spelling in found] for found in spelled]
    text = "\n".join([*chain.from_iterable(ranked), ""])
    both = _NOT_LETTERS.sub("", _ARTICLE.sub("", text) + _ARTICLE.sub("l", text))
    counts = np.fromiter(map(len, ranked), np.int64, len(ranked))
    order = np.arange(2 * counts.sum()).reshape(2, -1).T.ravel()
    return WordArray(encode(both)).take(order), 2 * counts
