"""From occurrences to pairs of terms: which are whole units, how to spell them, and how sure."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.mining.counting import CorpusFacts, Table, TermCounts
from aligner.mining.terms.extraction import PROBABILITY_UNIT
from aligner.mining.terms.runs import Flags, Ints
from bitext.kernels.grouping import renumber
from bitext.kernels.hashing import Keys, number_keys
from bitext.text.word_array import WordArray

PAIR = np.dtype(
    [
        ("links", np.int64),
        ("weight", np.float64),
        ("line", np.int64),  # Of a good example, counted from 0.
        ("identity", np.int64),
        ("source_frequency", np.int64),
        ("target_frequency", np.int64),
        ("complete", np.int64),  # How many of its occurrences have no unlinked word in or by them.
        ("probability", np.float64),  # The mean of its links'.
        ("whole", np.int64),  # How many of its occurrences are not cut out of a longer phrase.
        ("free", np.int64),  # How many are not in its commonest longer term.
        ("cohesion", np.float64),  # The share of its rarer outer word's occurrences that it has.
        ("words", np.uint8),
        ("target_words", np.uint8),
        ("role", np.uint8),
        ("is_name", np.bool_),
        ("has_linker", np.bool_),
        ("from_lexicon", np.bool_),
        ("doubtful", np.bool_),
        ("number_differs", np.bool_),
    ]
)

_SPREAD = np.int64(0x1_9E37_79B1)  # Sets pairs' numbers apart by more than any 32-bit hash.
_SMOOTHING = 0.5  # Keeps a pair seen once below one seen often.
_WEIGHT_STEP = 1e-4
# A longer translation wins if a shorter one inside it is less than so many times as frequent.
_PER_WORD, _PER_CHARACTER = 1.5, 1.25
_REGULAR = 0.6  # The share of a term's occurrences that can make up for missing links.
_NEARLY_ALWAYS = 0.9
_PARTICLE_SHARE = 0.015
_FUNCTION_WORD = 0.1  # No term has this share of a function word's occurrences.
_COHESIVE = 0.5
_MOST_PENALTY = 30  # Votes are powers of two, whose sums are exact in this range.
_PER_EXTRA_WORD = 0.85  # Of translations that are as frequent, one with stray words is worse.
_EXAMPLE_WORDS = 14
_OTHER_FORMS = 0.3  # In ranking a written form's translations, what its other forms' links count.


class TermPairs(NamedTuple):
    """Pairs of terms, best first. `table` has the fields of `PAIR`."""

    facts: CorpusFacts
    table: Table
    sources: WordArray
    targets: WordArray

    @property
    def as_given(self) -> tuple[WordArray, WordArray]:
        """The two sides' terms in the user's order."""
        return (self.targets, self.sources) if self.facts.flipped else (self.sources, self.targets)

    @classmethod
    def joined(cls, parts: Sequence["TermPairs"]) -> "TermPairs":
        """Put the pairs of some parts one after another."""
        facts, tables, sources, targets = zip(*parts, strict=True)
        return cls(facts[0], np.concatenate(tables), *map(WordArray.joined, (sources, targets)))

    def take(self, rows: NDArray[np.integer]) -> "TermPairs":
        texts = self.sources.take(rows), self.targets.take(rows)
        return TermPairs(self.facts, self.table.take(rows), *texts)


def ranking(table: Table) -> NDArray[np.intp]:
    """Return the order that has the best pairs first."""
    return np.lexsort((table["identity"], table["line"], -table["links"], -table["weight"]))


def select_pairs(counts: TermCounts, fragments: bool = False) -> TermPairs:
    """Turn occurrences into pairs. Those of each source term must all be in `counts`.

    Args:
        counts: A bucket of occurrences.
        fragments: Keep the words that occur only inside a longer term or name.
    """
    sources, targets = counts.sources.table, counts.targets.table
    frequencies = [counts.frequencies.of(terms["counted_as"]) for terms in (sources, targets)]
    rows, pair = _best_translations(counts, *frequencies)
    evidence = _Evidence.of(counts, rows, pair)
    group, example = _spelled_groups(counts, rows, pair)
    shown, of_pair = rows.take(example), pair[example]
    source, target = sources.take(shown["source"]), targets.take(shown["target"])

    table = np.zeros(len(shown), PAIR)
    links = table["links"] = np.bincount(group)
    for field in ("line", "doubtful", "number_differs"):
        table[field] = shown[field]
    for field in ("is_name", "has_linker", "words", "role"):
        table[field] = source[field]
    for field in ("complete", "whole", "from_lexicon"):
        table[field] = np.bincount(group, rows[field])
    table["target_words"] = target["words"]
    table["identity"] = source["text"] * 31 + target["text"]
    table["probability"] = np.bincount(group, rows["probability"]) / PROBABILITY_UNIT / links
    table["cohesion"] = evidence.cohesion[of_pair]
    by_target = evidence.target_neighbour[of_pair] * (source["words"] == 1)
    table["free"] = links - np.maximum(evidence.source_neighbour[of_pair], by_target)
    in_all_forms = np.maximum(evidence.links[of_pair], links)
    frequency = table["source_frequency"] = np.maximum(frequencies[0][shown["source"]], links)
    faced = np.maximum(frequencies[1][shown["target"]] * links / in_all_forms, links)
    table["target_frequency"] = faced
    weight = table["probability"] * links / (np.sqrt(frequency * faced) + _SMOOTHING)

    is_fragment = evidence.fragments(counts.facts)[of_pair]
    kept = np.flatnonzero(~is_fragment | (fragments & (source["words"] == 1)))
    merit = (links + _OTHER_FORMS * (in_all_forms - links)) * weight**0.25 / (1 + shown["doubtful"])
    merit *= _PER_EXTRA_WORD ** (target["words"] - source["words"].astype(float)).clip(1)
    table, shown = table.take(kept), shown.take(kept)
    table["weight"] = _best_first(weight[kept], merit[kept], source["folded"][kept], table)
    order = ranking(table)
    shown = shown.take(order)
    texts = counts.sources.texts.take(shown["source"]), counts.targets.texts.take(shown["target"])
    return TermPairs(counts.facts, table.take(order), *texts)


def _best_translations(
    counts: TermCounts, source_frequency: NDArray[np.int64], target_frequency: NDArray[np.int64]
) -> tuple[Table, Ints]:
    """Keep one row for each occurrence, and number their pairs of keys.

    Words without links belong to a pair only if the links join them somewhere else, or if they
    stand there regularly.
    """
    rows, sources, targets = counts.occurrences, counts.sources.table, counts.targets.table
    source, target, language = rows["source"], rows["target"], counts.facts.languages[1]
    pair = number_keys(3 * sources["key"][source] + targets["key"][target])[0]
    seen = np.bincount(pair).astype(np.int32)[pair]
    if language.cuts_characters:
        bonus, regular = _PER_CHARACTER, seen >= 2
        if language.writing.word_length < 2:
            # Where a character is nearly a word, the commonest are particles, such as 的 and の.
            edges = (counts.frequencies.of(targets[edge]) for edge in ("first_word", "last_word"))
            commoner = np.maximum(*edges)[target]
            is_common = commoner >= _PARTICLE_SHARE * counts.facts.source_words
            regular &= ~is_common | (seen >= _FUNCTION_WORD * commoner)
    else:
        fewest = np.maximum(_REGULAR * source_frequency, np.where(sources["is_name"], np.inf, 2))
        bonus, regular = _PER_WORD, seen >= fewest[source]
        regular &= (seen >= _COHESIVE * target_frequency[target]) & (
            seen > 3 * rows["from_lexicon"]
        )
    possible = np.flatnonzero((np.bincount(pair, rows["complete"]) > 0)[pair] | regular)
    score = (seen * (bonus ** targets["words"].astype(np.float32))[target])[possible]
    chosen = possible[
        _best_of(_renumbered(np.cumsum(~rows["is_rival"], dtype=np.int32)[possible]), score)
    ]
    passed_over = np.append(rows["is_rival"][1:], False)[chosen] & ~rows["is_rival"][chosen]
    passed_over &= not language.cuts_characters  # There, nearly any run could be longer.
    rows = rows.take(chosen)
    rows["complete"] = (rows["complete"] | rows["is_rival"]) & ~passed_over
    return rows, _renumbered(pair[chosen])


class _Evidence(NamedTuple):
    """What says whether each pair of keys is a whole unit."""

    source: Table  # The term of its first occurrence.
    links: NDArray[np.int64]
    whole: Flags
    is_name: Flags
    in_dictionary: Flags
    cohesion: NDArray[np.float64]
    has_common_edge: Flags  # Its first or last word is far commoner, as an article is.
    source_neighbour: NDArray[np.int64]  # How often it has its commonest one.
    target_neighbour: NDArray[np.int64]

    @classmethod
    def of(cls, counts: TermCounts, rows: Table, pair: Ints) -> "_Evidence":
        sources, links = counts.sources.table, np.bincount(pair)
        source = sources.take(rows["source"][_best_of(pair, np.zeros(len(pair), np.float32))])
        cohesion, several = np.ones(len(links)), np.flatnonzero(source["words"] > 1)
        first, last, whole = (
            counts.frequencies.of(source[key][several])
            for key in ("first_word", "last_word", "counted_as")
        )
        cohesion[several] = whole / np.maximum(np.minimum(first, last), whole).clip(1)
        has_common_edge = np.zeros(len(links), bool)
        has_common_edge[several] = whole < _FUNCTION_WORD * np.maximum(first, last)
        return cls(
            source,
            links,
            np.bincount(pair, rows["whole"]) > 0,
            np.bincount(pair, sources["is_name"][rows["source"]]) == links,
            np.bincount(pair, rows["from_lexicon"]) > 0,
            cohesion,
            has_common_edge,
            _commonest_neighbour(rows, pair, (0, 1)),
            _commonest_neighbour(rows, pair, (2, 3)),
        )

    def fragments(self, facts: CorpusFacts) -> Flags:
        """Say of each pair whether it is only a piece of a longer term, or a chance phrase."""
        links, several = self.links, self.source["words"] > 1
        target_goes_on = self.target_neighbour >= _NEARLY_ALWAYS * links
        bound = target_goes_on & (self.source_neighbour >= _NEARLY_ALWAYS * links)
        fragment = ~self.whole & (self.is_name | (several & bound))
        fragment |= bound & (links >= 3) & (self.is_name | ~(several | self.in_dictionary))
        if facts.languages[1].cuts_characters:  # It may be only a piece of a word.
            fragment |= target_goes_on & (links >= 3)
        untagged = several & (not facts.tagged[0])
        loose = (links < 2) | (self.cohesion < _COHESIVE)
        fragment |= ((untagged | self.source["is_coordinated"]) & loose) | (
            untagged & (bound | self.has_common_edge)
        )
        return fragment | (self.source["may_be_chance"] & (links < 2))


def _spelled_groups(counts: TermCounts, rows: Table, pair: Ints) -> tuple[Ints, NDArray[np.intp]]:
    """Number the lexicon's rows. Return that of each occurrence, and an example of each."""
    sources, targets = counts.sources.table, counts.targets.table
    source, target = rows["source"], rows["target"]
    if counts.facts.surface:
        pair = number_keys(sources["folded"][source] + pair)[0]
    variant, first = number_keys(3 * sources["text"][source] + targets["text"][target] + pair)
    votes = np.bincount(
        variant, np.ldexp(1.0, -rows["penalty"].clip(max=_MOST_PENALTY).astype(np.int32))
    )
    winner = _best_of(pair[first], votes)
    # Two keys may come to one spelling, where a word was given different lemmas.
    shown = first[winner]
    merged = number_keys(3 * sources["folded"][source[shown]] + targets["folded"][target[shown]])[0]
    group, winner = merged[pair], winner[_best_of(merged, votes[winner])]
    winning = np.flatnonzero(variant == winner[group])
    cost = abs(rows["line_words"][winning] - _EXAMPLE_WORDS) + 10.0 * ~rows["whole"][winning]
    return group, winning[_best_of(group[winning], -cost - 1_000.0 * rows["doubtful"][winning])]


def _best_of(groups: Ints, values: NDArray[Any]) -> NDArray[np.intp]:
    """As `best_in_groups`, without sorting: every number up to the greatest is a group."""
    most = np.full(groups.max(initial=-1) + 1, -np.inf, values.dtype)
    np.maximum.at(most, groups, values)
    best, tied = np.full(len(most), len(groups)), np.flatnonzero(values == most[groups])
    np.minimum.at(best, groups[tied], tied)
    return best


def _renumbered(numbers: Ints) -> Ints:
    return renumber(numbers, int(numbers.max(initial=0)) + 1)[1]


def _commonest_neighbour(rows: Table, pair: Ints, columns: tuple[int, int]) -> NDArray[np.int64]:
    """Count how often each pair has its commonest neighbour, in either of these columns."""
    most = np.zeros(pair.max(initial=-1) + 1, np.int64)
    for column in columns:
        neighbours = rows["neighbours"][:, column]
        has_one = np.flatnonzero(neighbours)
        context, first = number_keys(pair[has_one] * _SPREAD + neighbours[has_one])
        np.maximum.at(most, pair[has_one[first]], np.bincount(context))
    return most


def _best_first(
    weight: NDArray[np.float64], merit: NDArray[np.float64], source: Keys, table: Table
) -> NDArray[np.float64]:
    """Round the weights, and keep each below that of any better translation of its term."""
    steps = np.round(weight.clip(max=1) / _WEIGHT_STEP).astype(np.int64)
    order = np.lexsort((table["identity"], table["line"], -merit, source))
    term = np.cumsum(np.diff(source[order], prepend=source[order][:1]) != 0)
    # With these offsets one running minimum falls a step at each row, and restarts at each term.
    offset = np.arange(len(order)) - term * (len(order) + 2 * round(1 / _WEIGHT_STEP))
    steps[order] = np.minimum.accumulate(steps[order] + offset) - offset
    return (steps.clip(0) * _WEIGHT_STEP).round(4)
