"""Choosing, from the pairs of a text, the terms that a translator would want listed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from math import log, log10, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.lexicon.glossary import terms_of
from aligner.mining.counting import CorpusFacts, Table
from aligner.mining.matching import same_terms
from aligner.mining.notebook import html_table
from aligner.mining.selection import TermPairs
from aligner.mining.terms.general_language import general_language
from aligner.mining.terms.grammar import Role, grammar_of
from aligner.mining.terms.runs import Flags
from bitext.formats.concepts import Concept
from bitext.kernels.hashing import Keys, number_keys
from bitext.languages import Language
from bitext.text.code_points import decode, encode
from bitext.text.word_array import WordArray

HEADER = (
    *("source", "target", "count", "confidence"),
    *("also seen", "source example", "target example"),
)
DEFAULT_TOP = 300
MIN_CONFIDENCE = 0.65

_STRONG_RIVAL = 0.5  # Another translation gets a row if it has this share of the first one's count.
_FEWEST_FOR_RIVAL = 3
_RIVAL = 0.05  # With less than this share, it is not even mentioned.
_MOST_RIVALS = 4
# The confidence lost if an unlinked word is always in or beside a pair: by a single word that the
# dictionary doesn't confirm, which may have lost its head, and by any other.
_LOOSE_EDGES = 0.45, 0.15
_NUMBER_DIFFERS = 0.65, 0.75  # What is left of the confidence of a word, and of a phrase.
_SHARED_TARGET = 0.12  # The power of its share of its translation, for an unconfirmed word.
# A term is a fragment unless this share of its occurrences, or this many, are outside its commonest
# longer term, and this share outside any.
_LEAST_FREE, _OFTEN, _LEAST_WHOLE = 0.3, 5, 0.15
_SURE = 0.9
_ROUNDING = 1e-9
_COHESIVE = 0.3
_EXCLUSIVE = 0.4
_NAME = 0.75  # Names are all rare in general language, and would crowd out the terms.
_NOT_A_NOUN = 0.6
_PHRASE_SHARE = 0.02  # A phrase is taken to be this much rarer than its rarest word.
_LEAST_KEYNESS, _FULL_KEYNESS = log(6), log(200)
_EVERYDAY = 2.6  # A word with a frequency of 10 ** -this is too common to be anybody's term.
_WORD = re.compile(r"[^\s-]+")


class GlossaryRow(NamedTuple):
    """A term and one of its translations.

    Attributes:
        occurrences: How often the text translates the term so.
        confidence: From 0 to 1, how sure it is that the two are whole terms that match.
        also_seen: The term's other translations in the text, each with its count.
        example: A source segment that has the term, and its translation.
        segment: The number of that segment, from 1.
    """

    source: str
    target: str
    occurrences: int
    confidence: float
    also_seen: tuple[tuple[str, int], ...]
    example: tuple[str, str]
    segment: int


class Glossary(list[GlossaryRow]):
    """A list of rows that displays itself as a table in Jupyter."""

    def cells(self) -> Iterator[tuple[object, ...]]:
        """Yield the cells that go under `HEADER`."""
        for row in self:
            rivals = "; ".join(f"{target} ({count})" for target, count in row.also_seen)
            yield (*row[:4], rivals, *row.example)

    def _repr_html_(self) -> str:
        return html_table(HEADER, self.cells(), len(self))


@dataclass(frozen=True)
class Criteria:
    """What `smt.mine_glossary` takes."""

    top: int = DEFAULT_TOP
    min_count: int = 2
    min_confidence: float = MIN_CONFIDENCE
    inconsistent: bool = False
    exclude: Sequence[Concept] = ()


class _Candidate(NamedTuple):
    """The two terms are in the user's order. `main` is the one on the miner's source side."""

    source: str
    target: str
    main: str
    links: int
    confidence: float
    line: int
    frequency: int
    free: int
    role: int
    is_name: bool
    is_fixed: bool
    cohesion: float
    can_lead: bool


def choose_rows(
    buckets: Iterable[TermPairs],
    criteria: Criteria,
    keep: Callable[[TermPairs], Callable[[], TermPairs]],
) -> Glossary:
    """Rank the terms of a text and keep the best. The rows have no examples yet.

    Args:
        buckets: The text's pairs.
        criteria: Which rows to keep.
        keep: Puts a bucket aside, in memory or on disk.
    """
    found = [keep(_candidates(pairs, criteria.min_count)) for pairs in buckets]
    if not found:
        return Glossary()
    pairs = _of_likely_terms(found, criteria)
    translations = _translations(pairs, criteria)
    languages = pairs.facts.languages[:: -1 if pairs.facts.flipped else 1]
    scores = _Termhood(pairs.facts).of_all([best for best, *_ in translations])
    ranked = sorted(
        (-score * best.confidence, best.line, best.source, [best, *others])
        for score, (best, *others) in zip(scores, translations, strict=True)
        if score > 0
    )
    terms: Iterable[list[GlossaryRow]]
    terms = filter(None, (_rows(candidates, criteria, languages[1]) for *_, candidates in ranked))
    if criteria.exclude:
        terms = list(terms)
        excluded = [term.source for term in terms_of(criteria.exclude, languages[0].script)]
        known = same_terms([rows[0].source for rows in terms], excluded, languages[0])
        terms = compress(terms, ~known)
    return Glossary(chain.from_iterable(islice(terms, criteria.top or None)))


def _candidates(pairs: TermPairs, min_count: int) -> TermPairs:
    table = pairs.table
    # A translation that is used once is worth a mention only if nothing about it is in doubt.
    is_clear = (table["complete"] > 0) & (table["whole"] > 0) & (table["probability"] > _SURE)
    is_clear &= (table["source_frequency"] > 1) & (table["source_frequency"] * _RIVAL <= 1)
    is_enough = (table["links"] >= min(min_count, 2)) | is_clear
    return pairs.take(np.flatnonzero(is_enough & ~table["doubtful"]))


def _of_likely_terms(buckets: Sequence[Callable[[], TermPairs]], criteria: Criteria) -> TermPairs:
    """Drop the terms that are not sure enough even with the links of all their translations."""

    def summary(pairs: TermPairs) -> tuple[Keys, NDArray[np.int64], NDArray[np.float64]]:
        table, can_lead = pairs.table, _can_lead(pairs.table, criteria.min_count)
        folded = WordArray(encode(decode(pairs.as_given[0].codes).casefold()))
        confidence = np.where(can_lead, _confidence(table), -1)
        return folded.keys(), table["links"].copy(), confidence / np.sqrt(table["links"])

    columns = list(zip(*(summary(bucket()) for bucket in buckets), strict=True))
    keys, links, confidence = map(np.concatenate, columns)
    term = number_keys(keys)[0]
    at_most = confidence * np.sqrt(np.bincount(term, links)[term]) + _ROUNDING
    is_likely = np.bincount(term, at_most >= criteria.min_confidence)[term] > 0
    flags = np.split(is_likely, np.cumsum([*map(len, columns[0])]))
    chosen = zip(buckets, map(np.flatnonzero, flags), strict=False)
    return TermPairs.joined([bucket().take(rows) for bucket, rows in chosen])


def _translations(pairs: TermPairs, criteria: Criteria) -> list[list[_Candidate]]:
    """List the translations of each term that may get a row, the commonest first."""
    table, min_count = pairs.table, criteria.min_count
    free = np.minimum(table["free"] + 1, table["whole"]).clip(1)
    columns = (
        *(table["links"], _confidence(table), table["line"], table["source_frequency"], free),
        *(table["role"], table["is_name"], _is_fixed(table, min_count), table["cohesion"]),
        _can_lead(table, min_count),
    )
    groups = defaultdict(list)
    for it in map(_Candidate, *pairs.as_given, pairs.sources, *(it.tolist() for it in columns)):
        groups[it.source.casefold()].append(it)
    for candidates in groups.values():
        candidates.sort(key=lambda it: (-it.links, -it.confidence, it.line, it.target))
    return [
        [best, *others]
        for best, *others in groups.values()
        if best.can_lead and (best.links >= min_count or (criteria.inconsistent and others))
    ]


def _confidence(table: Table) -> NDArray[np.float64]:
    links = table["links"]
    confidence = table["probability"] * np.sqrt(links / table["source_frequency"])
    is_word = table["words"] == 1
    is_unconfirmed = is_word & ~table["from_lexicon"]
    # A rare word beside a common one has probably lost part of its translation: datetime, تاريخ.
    power = _SHARED_TARGET * (is_unconfirmed & (table["target_words"] == 1))
    confidence *= (links / table["target_frequency"]) ** power
    loss = np.where(is_unconfirmed, *_LOOSE_EDGES)
    confidence *= links / (links + 0.5) * (1 - loss * (1 - table["complete"] / links))
    return np.round(
        confidence * np.where(table["number_differs"], np.where(is_word, *_NUMBER_DIFFERS), 1), 2
    )


def _is_fixed(table: Table, min_count: int) -> Flags:
    return (table["links"] > min_count) & (table["cohesion"] >= _COHESIVE)


def _can_lead(table: Table, min_count: int) -> Flags:
    """Say of each pair whether it may have a row, and not only be mentioned in another's."""
    links, role, is_name = table["links"], table["role"], table["is_name"]
    stands_alone = (table["free"] >= np.minimum(_LEAST_FREE * links, _OFTEN)) & (
        np.minimum(table["free"], table["whole"]) >= _LEAST_WHOLE * links
    )
    # A repeated sentence gives a term the same neighbours every time.
    is_plain = (table["words"] > 1) | table["from_lexicon"] | (links <= _OFTEN)
    stands_alone |= (table["whole"] == links) & is_plain & ~(is_name & (links > 1))
    is_noun = (role == Role.NOUN) | (role >= Role.WORD) | (is_name & (role != Role.ADJECTIVE))
    qualifies = np.isin(role, [Role.ADJECTIVE, Role.PARTICIPLE, Role.VERB]) & ~is_name
    # The company's manager is a phrase like any other, where the board of directors is a term.
    is_unit = ~table["has_linker"] | is_name | _is_fixed(table, min_count)
    is_unit &= (links > min_count) | (table["cohesion"] >= _COHESIVE)
    # A translator may write "the Mission" for MONUC, but that is not its translation.
    is_exclusive = links >= _EXCLUSIVE * table["target_frequency"]
    is_unit &= is_exclusive | ~(is_name & (table["words"] == 1))
    return (
        stands_alone
        & is_unit
        & (is_noun | (qualifies & (links > min_count * (2 - table["from_lexicon"]))))
    )


def _rows(
    candidates: list[_Candidate], criteria: Criteria, language: Language
) -> list[GlossaryRow]:
    """Make the rows of one term, whose `candidates` are in order."""
    best, *others = candidates
    if best.source.casefold() == best.target.casefold():
        return []
    rivals = [best]
    for other in others:
        is_new = not any(_overlap(other.target, kept.target, language) for kept in rivals)
        if is_new and other.links >= _RIVAL * best.links and other.role == best.role:
            rivals.append(other)
    del rivals[1 + _MOST_RIVALS :]
    # A term that has two good translations is no less sure than one that has one.
    shared = sqrt(sum(rival.links for rival in rivals) / best.links)
    links = sum(rival.links for rival in rivals) if criteria.inconsistent else best.links
    if links < criteria.min_count or best.confidence * shared < criteria.min_confidence:
        return []
    if criteria.inconsistent:
        shown = rivals if len(rivals) > 1 else []
    else:
        fewest = max(_STRONG_RIVAL * best.links, _FEWEST_FOR_RIVAL, criteria.min_count)
        shown = [best, *(other for other in rivals[1:] if other.links >= fewest and other.can_lead)]
    return [
        GlossaryRow(
            best.source,
            row.target,
            row.links,
            min(round(row.confidence * shared, 2), 1.0),
            tuple((other.target, other.links) for other in rivals if other is not row),
            ("", ""),
            row.line + 1,
        )
        for row in shown
    ]


def _overlap(one: str, other: str, language: Language) -> bool:
    """Whether one translation is the other with words or clitics added, by a slip of the links."""
    if one in other or other in one:
        return True
    grammar, article = grammar_of(language), language.rules("clitics").get("article", "")
    ours, theirs = (
        set(grammar.translation_keys([word.lstrip(article) for word in _WORD.findall(text)]))
        for text in language.fold_all([one, other])
    )
    return ours <= theirs or theirs <= ours


class _Termhood:
    """How much a term belongs to a text, against the general language of the miner's source."""

    def __init__(self, facts: CorpusFacts) -> None:
        self._language = language = facts.languages[0]
        self._grammar, self._size = grammar_of(language), max(facts.source_words, 1)
        general = general_language(language)
        self._total, self._general = general.total, Counter[str]()
        for key, count in zip(
            self._grammar.keys(list(general.folded_counts)),
            general.folded_counts.values(),
            strict=True,
        ):
            self._general[key] += count
        self._too_general = {
            *self._grammar.words_of("too_general"),
            *self._grammar.words_of("calendar"),
        }

    def of_all(self, terms: Sequence[_Candidate]) -> list[float]:
        """Score each term. What is no term of this text gets 0."""
        words = list(map(_WORD.findall, self._language.fold_all([term.main for term in terms])))
        distinct = list(set(chain(*words)))
        counts = map(self._general.__getitem__, self._grammar.keys(distinct))
        count_of = dict(zip(distinct, counts, strict=True)).__getitem__
        return list(map(self._of, terms, words, (min(map(count_of, own)) for own in words)))

    def _of(self, term: _Candidate, words: list[str], rarest: int) -> float:
        """General language has the rarest of the term's folded `words` so many times."""
        if not self._too_general.isdisjoint([words[0], words[-1]]) and not (
            (term.is_name or term.is_fixed) and len(words) > 1
        ):
            return 0
        if words[0][0].isdigit() and len(words) == 1:
            return 0
        if not self._total:
            return self._by_length(term, words)
        expected = (rarest * _PHRASE_SHARE ** min(len(words) - 1, 1) + 0.5) / self._total
        keyness = log(term.frequency / self._size / expected)
        rarity = -log10(expected) - _EVERYDAY
        if keyness < _LEAST_KEYNESS or rarity <= 0:
            return 0
        is_noun = term.role <= Role.NAME or term.role == Role.NUMBER or len(words) > 1
        unity = _NAME if term.is_name else (1 + sqrt(term.cohesion)) / 2
        typical = min(keyness / _FULL_KEYNESS, 1) * sqrt(rarity)
        return log(0.5 + term.free) * typical * unity * (1 if is_noun else _NOT_A_NOUN)

    def _by_length(self, term: _Candidate, words: list[str]) -> float:
        """Where general frequencies are not known, short words are taken to be the common ones."""
        if not self._language.common_words.isdisjoint([words[0], words[-1]]):
            return 0
        in_words = len(term.main) / self._language.writing.word_length
        return log(1 + term.free) * max(min(in_words, 3) - 0.7, 0)
