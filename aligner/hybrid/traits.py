"""What the scorer knows of a word by itself and from its neighbours in the sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.analysis import UPOS, NameClass
from aligner.corpus.shards import Corpus, ShardSide
from aligner.corpus.written_words import WrittenWords
from aligner.hybrid.network import Index
from aligner.hybrid.spelling import BLANK, ENDINGS, SHAPES, Shape, SpellingFeatures
from aligner.rules.grammar import IS_CONTENT
from aligner.statistical.decoder import PosteriorDecoder
from aligner.statistical.model import AlignmentModel
from aligner.statistical.stems import RunningIds, StemmedText
from bitext.kernels.compiling import kernel, lean_kernel
from bitext.kernels.grouping import best_in_groups
from bitext.segmenter import Kind
from bitext.text.vocabulary import split_keys
from bitext.text.word_array import WordIndex

OWN_WORDS = 250
"""How many common words of a language the scorer knows by name."""
HEADS = 3
"""A word may depend on the content word before it, the one after it, or the last of those after."""

_TAGS = len(UPOS) + 1  # The last value of every trait stands for the edge of the sentence.
_FREQUENCIES = np.array([0.5, 1.5, 2.5, 4.5, 10, 30, 100, 1_000])
_SHARES = np.array([0.0003, 0.001, 0.003, 0.01])  # Of all running words.
_LINK_RATES = np.array([0.2, 0.4, 0.6, 0.8])
_RATES = len(_LINK_RATES) + 1
_RANKS = 60
_FARTHEST_HEAD = 5

# Without tags, these are taken for function words.
_FUNCTION_SHARE, _FUNCTION_NAMES = 0.003, 30
_COMMON = 3  # Counts below this say nothing of a word's share, or of its usual partner.
_USUAL_PARTNER = 0.25

_TAG, _WORD, _CLITICS, _PREFIX, _NAME, _FREQUENCY, _SHAPE, _SHARE, _ENDING, _RANK = range(10)
_SIZES = np.array(
    [
        _TAGS,
        OWN_WORDS + 2,
        2 ** len(Kind) + 1,
        OWN_WORDS + 2,
        len(NameClass),
        (len(_FREQUENCIES) + 1) * _RATES,
        SHAPES + 1,
        (len(_SHARES) + 1) * _RATES + 1,
        ENDINGS + 2,
        _RANKS + 1,
    ]
)
# A look is a trait, and how many words away it is read.
_BASIC_LOOKS = [
    *[(_FREQUENCY, 0), (_CLITICS, 0), (_NAME, 0), (_PREFIX, 0), (_CLITICS, 1)],
    *[(_TAG, offset) for offset in (-1, 0, 1, 2)],
    *[(_WORD, offset) for offset in (-1, 0, 1)],
]
_FURTHER_LOOKS = [
    *[(trait, offset) for trait in (_SHAPE, _SHARE) for offset in (-1, 0, 1)],
    *[(_ENDING, 0), (_ENDING, 1), (_RANK, 0)],
]
_LOOKS = np.array(_BASIC_LOOKS + _FURTHER_LOOKS)


def _number_categories(first: int, looks: Sequence[tuple[int, int]]) -> NDArray[np.int64]:
    """Where the categories of each look start, for the source and then for the target."""
    return np.cumsum([first, *[_SIZES[trait] for trait, _ in looks] * 2])


# The categories are the pairs of tags, the basic looks, the pairs of shapes and the further looks.
_BASIC = _number_categories(_TAGS**2, _BASIC_LOOKS)
BASIC_CATEGORIES = int(_BASIC[-1])
_FURTHER = _number_categories(BASIC_CATEGORIES + SHAPES**2, _FURTHER_LOOKS)
CATEGORIES = int(_FURTHER[-1])
_STARTS = np.hstack([_BASIC[:-1].reshape(2, -1), _FURTHER[:-1].reshape(2, -1)])


class Traits(NamedTuple):
    """One side of a shard. The arrays have a row for each word, but for those of places."""

    words: WrittenWords
    place_bounds: NDArray[np.int64]
    place_kind: NDArray[np.uint8]
    place_counts: NDArray[np.float32]  # Two rows: how often the model saw it, and saw it linked.
    values: NDArray[np.int16]  # A column for each trait.
    categories: NDArray[np.uint16]  # A column for each look.
    heads: NDArray[np.int8]  # How far away each of the `HEADS` is, or 0.
    content: NDArray[np.bool_]
    length: NDArray[np.int32]
    signature: NDArray[np.int64]


class _Places(NamedTuple):
    """What is known of each place of a shard's side. Without an analysis the last is empty."""

    rank: NDArray[np.int32]
    name: NDArray[np.int32]
    form: NDArray[np.int32]
    analysis: NDArray[np.uint8]  # Three rows: the kind, the tag and the name class.


class WordNames(NamedTuple):
    """The numbers of the words that a scorer knows by name, for each side of a corpus."""

    listed: Sequence[WordIndex]
    borrowed: Sequence[NDArray[np.int32] | None]  # By the model's ids, for a side with no list.
    other: int  # The number of all other words.

    @classmethod
    def of(
        cls, named: Sequence[Sequence[str]], model: AlignmentModel, extended: bool
    ) -> "WordNames":
        borrowed = [
            _borrowed_names(model, side, named[1 - side])
            if named[1 - side] and not named[side]
            else None
            for side in range(2)
        ]
        return cls(
            list(map(WordIndex, named)), borrowed, OWN_WORDS if extended or any(named) else 0
        )

    def of_running(self, side: int, stems: StemmedText, ids: RunningIds) -> RunningIds:
        """The number of each running segment, given its stem and its id in the model."""
        if (borrowed := self.borrowed[side]) is not None:
            return ids.through(borrowed)
        numbers = self.listed[side].find(stems.stems)
        numbers[numbers == len(self.listed[side])] = self.other
        return stems.ids.through(numbers)


@dataclass(frozen=True)
class TraitReader:
    """Reads the traits of one side of a corpus.

    Attributes:
        side: The corpus's side.
        role: The scorer's side, which is the other one if the scorer exchanges the two.
        names: The number of each running segment among the words known by name.
    """

    corpus: Corpus
    side: int
    role: int
    decoder: PosteriorDecoder
    names: RunningIds
    spellings: SpellingFeatures
    running_words: float

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        side: int,
        role: int,
        decoder: PosteriorDecoder,
        stems: StemmedText,
        names: WordNames,
        spelled: bool,
    ) -> "TraitReader":
        """`spelled` says whether the scorer reads spellings."""
        text = corpus.texts[side]
        return cls(
            corpus,
            side,
            role,
            decoder,
            names.of_running(side, stems, decoder.words[side]),
            SpellingFeatures.of(text.segments.forms, text.language) if spelled else BLANK,
            float(decoder.model.sides[side].frequency.sum()),
        )

    def read(self, span: ShardSide) -> Traits:
        text, running = self.corpus.texts[self.side], span.rows
        words, rows = WrittenWords.of(text, span), text.rows.take(running)
        analysis = np.empty((3, 0), np.uint8)
        if self.corpus.analyses:
            own = self.corpus.analyses[self.side]
            analysis = np.array([a.take(running) for a in (own.kind, own.tags, own.name_class)])
        rank = self.decoder.words[self.side][running]
        places = _Places(
            rank,
            self.names[running],
            np.zeros_like(rows) if self.spellings is BLANK else text.segments.form_ids.take(rows),
            analysis,
        )
        size = len(words.head)
        traits = Traits(
            words,
            span.bounds,
            text.segments.kind.take(rows),
            self.decoder.model.sides[self.side].word_counts.take(rank, axis=1),
            np.zeros((size, len(_SIZES)), np.int16),
            np.empty((size, len(_LOOKS)), np.uint16),
            np.zeros((size, HEADS), np.int8),
            np.empty(size, bool),
            np.empty(size, np.int32),
            np.zeros((size, 2), np.int64),
        )
        _read_words(places, self.spellings, self.running_words, traits)
        _read_neighbours(_STARTS[self.role], traits)
        return traits


def _borrowed_names(model: AlignmentModel, side: int, named: Sequence[str]) -> NDArray[np.int32]:
    """For each of the model's words on `side`, the number of its usual partner among `named`.

    So a scorer that knows English words by name can tell another language's articles, prepositions
    and pronouns. The last entry is for an unknown word.
    """
    own, other = model.sides[side], model.sides[1 - side]
    names = np.full(len(other.words) + 1, OWN_WORDS, np.int32)
    names[other.ids_of(list(named))] = np.arange(len(named))
    ids = split_keys(model.pairs)
    words, partners = ids[side], ids[1 - side]
    frequency = own.frequency[words]
    usual = np.flatnonzero((frequency >= _COMMON) & (model.counts > _USUAL_PARTNER * frequency))
    usual = usual[best_in_groups(words[usual], model.counts[usual])]
    borrowed = np.full(len(own.words) + 1, OWN_WORDS, np.int32)
    borrowed[words[usual]] = names[partners[usual]]
    return borrowed


def looks_in_use(table: NDArray[np.float32]) -> tuple[NDArray[np.intp], ...]:
    """For each side, the looks that have weights in a network's table of categories."""
    before = np.append(0, table.any(axis=1).cumsum())
    return tuple(np.flatnonzero(before[at + _SIZES[_LOOKS[:, 0]]] > before[at]) for at in _STARTS)


@lean_kernel
def pair_categories(source: Traits, i: Index, target: Traits, j: Index) -> tuple[int, int]:
    """The categories of two words' tags, and of their shapes."""
    tags = source.values[i, _TAG] * _TAGS + target.values[j, _TAG]
    return tags, BASIC_CATEGORIES + source.values[i, _SHAPE] * SHAPES + target.values[j, _SHAPE]


@lean_kernel
def _bucket(limits: NDArray[np.float64], value: float) -> int:
    bucket = 0
    for limit in limits:
        bucket += value > limit
    return bucket


@kernel
def _read_words(
    places: _Places, spellings: SpellingFeatures, running: float, traits: Traits
) -> None:
    values, words, analysis = traits.values, traits.words, places.analysis
    for word in range(len(values)):
        head = words.head[word]
        form, kind = places.form[head], traits.place_kind[head]
        frequency, linked = traits.place_counts[0, head], traits.place_counts[1, head]
        rate = _bucket(_LINK_RATES, linked / max(frequency, np.float32(1)))
        share = frequency / running if frequency >= _COMMON else 0.0
        values[word, _FREQUENCY] = _bucket(_FREQUENCIES, frequency) * _RATES + rate
        values[word, _SHARE] = _bucket(_SHARES, share) * _RATES + rate
        values[word, _WORD], values[word, _RANK] = places.name[head], min(places.rank[head], _RANKS)
        values[word, _ENDING], traits.length[word] = spellings.ending[form], spellings.length[form]
        if kind == Kind.PUNCTUATION:
            values[word, _SHAPE] = Shape.PUNCTUATION.value
        elif kind == Kind.NUMBER:
            values[word, _SHAPE] = Shape.NUMBER.value
        else:
            values[word, _SHAPE] = spellings.shape[form]
            for half in range(2):
                traits.signature[word, half] = spellings.signature[form, half]
        if not analysis.size:
            common = share > _FUNCTION_SHARE or places.name[head] < _FUNCTION_NAMES
            traits.content[word] = not common and kind != Kind.PUNCTUATION
            continue
        values[word, _TAG], values[word, _NAME] = analysis[1, head], analysis[2, head]
        traits.content[word], values[word, _PREFIX] = IS_CONTENT[analysis[1, head]], OWN_WORDS + 1
        for place in range(words.first[word], words.first[word + 1]):
            values[word, _CLITICS] |= 1 << analysis[0, place]
            if analysis[0, place] == Kind.PREPOSITION or analysis[0, place] == Kind.FUTURE:
                values[word, _PREFIX] = places.name[place]


@kernel
def _read_neighbours(starts: NDArray[np.int64], traits: Traits) -> None:
    values, bounds, heads = traits.values, traits.words.bounds, traits.heads
    for n in range(len(bounds) - 1):
        first, end = bounds[n], bounds[n + 1]
        for look in range(len(_LOOKS)):
            trait, offset = _LOOKS[look, 0], _LOOKS[look, 1]
            for word in range(first, end):
                inside = first <= word + offset < end
                value = values[np.uint64(word + offset), trait] if inside else _SIZES[trait] - 1
                traits.categories[np.uint64(word), look] = starts[look] + value
        for word in range(first + 1, end):
            heads[word, 0] = _step_to_head(traits, word - 1, -1, 0)
        for word in range(end - 2, first - 1, -1):
            heads[word, 1] = _step_to_head(traits, word + 1, 1, 1)
            run_ends = traits.content[word + 1] and heads[word + 1, 1] != 1
            farther = heads[word + 1, 2]
            heads[word, 2] = 1 if run_ends else (farther + 1) * (0 < farther < _FARTHEST_HEAD)
            heads[word, 2] *= heads[word, 1] != 0


@lean_kernel
def _step_to_head(traits: Traits, neighbour: int, step: int, column: int) -> int:
    """How far the nearest content word is, by way of this neighbour. Punctuation bars the way."""
    if traits.content[neighbour]:
        return step
    farther = traits.heads[neighbour, column]
    barred = traits.values[neighbour, _SHAPE] == Shape.PUNCTUATION.value
    return 0 if barred or not 0 < abs(farther) < _FARTHEST_HEAD else farther + step
