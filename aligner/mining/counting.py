"""What one part of a corpus adds to its lexicon: a row for each linked occurrence of a term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.alignment import Alignment
from aligner.analysis import Analysis, analyze
from aligner.corpus.reasons import Reason
from aligner.mining.terms.extraction import FacingRuns, WordLinks, facing_runs, source_terms
from aligner.mining.terms.grammar import Role, role_mask
from aligner.mining.terms.phrase_keys import word_keys
from aligner.mining.terms.preferences import OccurrenceSide, choose_styles
from aligner.mining.terms.readings import LemmaReadings
from aligner.mining.terms.runs import Flags, Ints, WordRuns
from aligner.mining.terms.spelling import TermSpeller
from aligner.mining.terms.words import TermWords
from bitext.kernels.grouping import find_keys
from bitext.kernels.hashing import Keys, number_keys, row_keys
from bitext.languages import ENGLISH, Language
from bitext.runtime.workers import map_shards, together
from bitext.text.segmented import SegmentedText
from bitext.text.vocabulary import bounds_of, distinct, join_keys, lengths_of, split_keys
from bitext.text.word_array import WordArray

Table = NDArray[np.void]

TERM = np.dtype(
    [
        ("text", np.int64),
        ("folded", np.int64),
        ("key", np.int64),  # Shared with its inflections and spelling variants.
        ("counted_as", np.int64),  # Its key among the frequencies.
        ("first_word", np.int64),
        ("last_word", np.int64),
        ("words", np.uint8),
        ("role", np.uint8),  # That of its head.
        ("is_name", np.bool_),
        ("has_linker", np.bool_),  # A preposition or a possessive.
        ("may_be_chance", np.bool_),
        ("is_coordinated", np.bool_),
        ("padding", np.int16),  # A row is hashed four bytes at a time.
    ]
)
OCCURRENCE = np.dtype(
    [
        ("source", np.int32),
        ("target", np.int32),
        ("line", np.int32),
        ("neighbours", np.int32, 4),  # Hashes of the words before and after, on each side, or 0.
        ("probability", np.int16),
        ("line_words", np.int16),
        ("penalty", np.uint8),  # How far its spelling is from what a glossary should show.
        ("is_rival", np.bool_),  # It is another translation for the occurrence in the row before.
        ("complete", np.bool_),
        ("whole", np.bool_),  # No neighbour makes a longer term of it.
        ("from_lexicon", np.bool_),
        ("doubtful", np.bool_),
        ("number_differs", np.bool_),
    ]
)

_LINKS_WORDS = role_mask(
    Role.PREPOSITION, Role.DETERMINER, Role.CONJUNCTION, Role.POSSESSIVE, Role.HYPHEN, Role.COMMA
)
_LINKS_NOUNS = role_mask(Role.PREPOSITION, Role.POSSESSIVE)
_MODIFIES = role_mask(Role.NOUN, Role.NAME, Role.ADJECTIVE)
_JOINS_TERMS = _MODIFIES | role_mask(Role.WORD, Role.PARTICLE)
_IS_MODIFIED = role_mask(Role.NOUN, Role.NAME)
_SHARDS_IN_A_BLOCK = 6
_TARGET_SALT = 0x5851F42D4C957F2D  # Keeps the two sides' frequencies apart in one table.


class Terms(NamedTuple):
    """One side's terms as they are spelled. `table` has the fields of `TERM`."""

    table: Table
    texts: WordArray

    def take(self, which: NDArray[np.integer]) -> "Terms":
        return Terms(self.table.take(which), self.texts.take(which))

    @classmethod
    def merged(cls, parts: Sequence["Terms"]) -> tuple["Terms", list[Ints]]:
        """Return the distinct terms of `parts`, and the new number of each part's terms."""
        numbers, first = number_keys(np.concatenate([part._identities() for part in parts]))
        bounds = bounds_of(np.array([len(part.table) for part in parts]))
        new = np.split(first, first.searchsorted(bounds[1:-1]))
        taken = (
            part.take(rows - start) for part, rows, start in zip(parts, new, bounds, strict=False)
        )
        tables, texts = zip(*taken, strict=True)
        merged = cls(np.concatenate(tables), WordArray.joined(texts))
        return merged, np.split(numbers, bounds[1:-1])

    def _identities(self) -> Keys:
        return row_keys(self.table.view(np.int32).reshape(-1, TERM.itemsize // 4))


class Frequencies(NamedTuple):
    """How often each term occurs, linked or not. The keys are in order."""

    keys: Keys
    counts: NDArray[np.int64]

    @classmethod
    def added(cls, parts: Sequence["Frequencies"]) -> "Frequencies":
        keys, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(keys, kind="stable")  # This merges the sorted runs.
        keys, sums = keys[order], bounds_of(counts[order])
        starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))
        return cls(keys[starts], np.diff(sums[starts], append=sums[-1]))

    def of(self, keys: Keys) -> NDArray[np.int64]:
        """Return the frequency of each key, or 0."""
        order = np.argsort(keys)  # Searching in order reads the table once, from start to end.
        places, counts = find_keys(self.keys, keys[order]), np.zeros(len(keys), np.int64)
        found = places < len(self.keys)
        counts[order[found]] = self.counts[places[found]]
        return counts


class CorpusFacts(NamedTuple):
    """What is known of a corpus as a whole.

    Terms are sought on the side that shows their shape best, which is the source here. `flipped`
    says that it is the user's target.
    """

    languages: tuple[Language, Language]
    tagged: tuple[bool, bool]
    flipped: bool
    surface: bool
    source_words: int


class TermCounts(NamedTuple):
    """The occurrences are in the order of the text, and have the fields of `OCCURRENCE`."""

    facts: CorpusFacts
    occurrences: Table
    sources: Terms
    targets: Terms
    frequencies: Frequencies

    @classmethod
    def concatenated(cls, parts: Sequence["TermCounts"], threads: int = 1) -> "TermCounts":
        """Join `parts` in their order."""
        rows, frequencies, (sources, source_numbers), (targets, target_numbers) = together(
            lambda: np.concatenate([part.occurrences for part in parts]),
            lambda: Frequencies.added([part.frequencies for part in parts]),
            lambda: Terms.merged([part.sources for part in parts]),
            lambda: Terms.merged([part.targets for part in parts]),
            threads=threads,
        )
        for field, numbers in (("source", source_numbers), ("target", target_numbers)):
            pairs = zip(numbers, parts, strict=True)
            rows[field] = np.concatenate([new[part.occurrences[field]] for new, part in pairs])
        words = sum(part.facts.source_words for part in parts)
        return cls(parts[0].facts._replace(source_words=words), rows, sources, targets, frequencies)


def count_terms(
    alignment: Alignment, surface: bool = False, function_words: bool = False, threads: int = 1
) -> TermCounts:
    """Find the linked terms of a corpus, or of one part of it.

    Args:
        alignment: The links.
        surface: Spell terms as they were written, not in dictionary form.
        function_words: Take prepositions, pronouns and the like for terms too.
        threads: How many threads share the work. The result is the same for any number.
    """
    counter = _Counter(alignment, surface, function_words, threads)
    blocks = list(map_shards(counter.count, counter.blocks(), threads))
    del counter
    return TermCounts.concatenated(blocks, threads)


class _Counter:
    """Counts a part in blocks of shards, which keeps the working arrays small."""

    def __init__(
        self, alignment: Alignment, surface: bool, function_words: bool, threads: int
    ) -> None:
        self._alignment, self._surface, self._function_words = alignment, surface, function_words
        corpus = alignment.corpus
        # English is the source if it is there, and a language without spaces is the target.
        order = [(each.code != ENGLISH.code, each.cuts_characters) for each in corpus.languages]
        self._step = step = -1 if order[1] < order[0] else 1
        texts, analyses = corpus.texts[::step], (corpus.analyses or (None, None))[::step]
        self._spellers = together(
            lambda: TermSpeller(_readings(texts[0], analyses[0]), False, surface),
            lambda: TermSpeller(_readings(texts[1], analyses[1]), True, False),
            threads=threads,
        )

    def blocks(self) -> list[range]:
        """Divide the shards. There is one block even if there are none."""
        shards = self._alignment.corpus.shard_indices
        is_unspaced = self._spellers[1].readings.language.cuts_characters
        size = 1 if is_unspaced else _SHARDS_IN_A_BLOCK
        return [shards[first : first + size] for first in range(0, len(shards) or 1, size)]

    def count(self, shards: range) -> TermCounts:
        corpus, spellers = self._alignment.corpus, self._spellers
        lines = range(0)
        if shards:
            lines = range(corpus.shard_lines[shards[0]][0], corpus.shard_lines[shards[-1]][-1] + 1)
        source, target = (TermWords.of(speller.readings, lines) for speller in spellers)
        links = self._links(source, target, shards)
        source.mend_by_links(target, links.source, links.target)
        target.mend_by_links(source, links.target, links.source)
        terms = source_terms(source, self._function_words)
        found = facing_runs(source, target, terms, links, self._surface)
        runs = terms.take(found.term)
        sides = (
            OccurrenceSide(spellers[0], source, runs),
            OccurrenceSide(spellers[1], target, found.target),
        )

        rows = _occurrences(*sides, found, corpus.first_line + lines.start)
        choice = choose_styles(*sides, rows["whole"], links, self._surface)
        rows["penalty"], rows["doubtful"], rows["number_differs"] = choice[1:]
        rows["source"], sources = _terms(sides[0], choice.styles[0], 0)
        rows["target"], targets = _terms(sides[1], choice.styles[1], _TARGET_SALT)
        aligned = np.zeros(len(lines), bool)  # A pair that was skipped is not counted at all.
        for index in shards:
            aligned[corpus.shard_lines[index] - lines.start] = True
        facts = CorpusFacts(
            (source.grammar.language, target.grammar.language),
            (source.is_tagged, target.is_tagged),
            corpus.flipped != (self._step < 0),
            self._surface,
            int(np.count_nonzero((source.role < Role.COMMA) & aligned[source.line])),
        )
        return TermCounts(facts, rows, sources, targets, _frequencies(*sides, terms, aligned))

    def _links(self, source: TermWords, target: TermWords, shards: range) -> WordLinks:
        corpus = self._alignment.corpus
        found = [(*np.empty((2, 0), np.int32), np.empty(0, np.float32), np.empty(0, bool))]
        for index in shards:
            shard = self._alignment.shards[index]
            left, right = corpus.shard(index).rows(shard.cells)[:: self._step]
            left, right = left - source.first_segment, right - target.first_segment
            words = source.of_segment[left], target.of_segment[right]
            found.append((*words, shard.probability, shard.reason == Reason.LEXICON))
        links = WordLinks(*map(np.concatenate, zip(*found, strict=True)))
        return links.take((links.source >= 0) & (links.target >= 0))


def _readings(text: SegmentedText, analysis: Analysis | None) -> LemmaReadings:
    """A side is analysed if its language has patterns for tags, even where aligning needed none."""
    if not text.language.rules("terms").get("patterns"):
        analysis = None
    elif analysis is None and text.language.analyzer:
        analysis = analyze(text, text.language)
    return LemmaReadings(text, analysis)


def _occurrences(
    source: OccurrenceSide, target: OccurrenceSide, found: FacingRuns, first_line: int
) -> Table:
    rows, line = np.zeros(len(found.term), OCCURRENCE), source.words.line[source.runs.first]
    rows["line"] = line + first_line
    rows["line_words"] = lengths_of(source.words.bounds)[line].clip(max=np.iinfo(np.int16).max)
    rows["neighbours"] = np.stack([*_neighbours(source), *_neighbours(target)], axis=1)
    rows["probability"] = found.probability
    rows["is_rival"][1:] = found.term[1:] == found.term[:-1]
    rows["complete"], rows["from_lexicon"] = found.complete, found.from_lexicon
    rows["whole"] = _is_whole(source.words, source.runs)
    return rows


def _neighbours(side: OccurrenceSide) -> tuple[Ints, Ints]:
    """Hash the noun or adjective before and after each run, across any words that link phrases."""
    words, runs = side.words, side.runs
    hashes = side.speller.word_keys[words.reading].astype(np.int32) | 1
    hashes[~_JOINS_TERMS[words.role]] = 0
    solid = ~_LINKS_WORDS[words.role]
    in_order, before = np.append(hashes[solid], np.int32(0)), bounds_of(solid)
    return in_order[before[runs.first] - 1], in_order[before[runs.end]]


def _is_whole(words: TermWords, runs: WordRuns) -> Flags:
    role, is_name = words.role, words.capitals.in_name
    first, last = runs.first, runs.end - 1
    in_longer_name = (is_name[first] & is_name[first - 1]) | (is_name[last] & is_name[last + 1])
    modified = _MODIFIES[role[first - 1]] & ~(
        words.listed("too_general")[first - 1] & (last > first)
    )
    modifies = _MODIFIES[role[last]] & _IS_MODIFIED[role[last + 1]]
    is_ordinary = ~(is_name[first] & is_name[last])
    return ~(in_longer_name | (is_ordinary & (modifies | (modified & _MODIFIES[role[first]]))))


def _terms(side: OccurrenceSide, style: NDArray[np.int64], salt: int) -> tuple[Ints, Terms]:
    """Spell one side of the occurrences. Return each one's term, and the distinct terms."""
    speller, words = side.speller, side.words
    spelled = speller.spell(words, side.runs, style)
    runs, table = side.runs.take(spelled.example), np.zeros(len(spelled.example), TERM)
    table["text"], table["folded"], table["key"] = (
        word_keys(spelled.texts),
        spelled.folded,
        spelled.key,
    )
    table["counted_as"] = speller.frequency_keys(words, runs) ^ salt
    table["first_word"] = speller.word_keys[words.reading[runs.first]] ^ salt
    table["last_word"] = speller.word_keys[words.reading[runs.end - 1]] ^ salt
    table["words"] = runs.total(words.is_content).clip(1, np.iinfo(np.uint8).max)
    table["role"] = side.role[spelled.example]
    in_name, several = words.capitals.in_name, runs.lengths > 1
    table["is_name"] = in_name[runs.first] & ~runs.any(words.is_content & ~in_name)
    table["is_name"] &= several | (table["role"] != Role.ADJECTIVE)
    table["has_linker"] = runs.any(_LINKS_NOUNS[words.role])
    is_loose = runs.any(words.listed("loose_prepositions")) | (words.role[runs.first] == Role.VERB)
    table["may_be_chance"] = is_loose & (runs.lengths > 2)
    table["is_coordinated"] = runs.any(words.role == Role.CONJUNCTION) & several
    return spelled.term, Terms(table, spelled.texts)


def _frequencies(
    source: OccurrenceSide, target: OccurrenceSide, terms: WordRuns, counted: Flags
) -> Frequencies:
    """Count the terms of the `counted` lines. A target's phrase counts only where it faces one."""
    words = target.words
    single = np.flatnonzero((words.role < Role.COMMA) & counted[words.line]).astype(np.int32)
    first, end = split_keys(distinct(join_keys(*target.runs.take(target.runs.lengths > 1))))
    translations = WordRuns(np.append(single, first), np.append(single + 1, end))
    terms = terms.take(counted[source.words.line[terms.first]])
    keys = [
        source.speller.frequency_keys(source.words, terms),
        target.speller.frequency_keys(words, translations) ^ _TARGET_SALT,
    ]
    return Frequencies(*np.unique(np.concatenate(keys), return_counts=True))
