"""Word, compound and name pairs that are mined from parallel text (Semmar and Saadane 2013)."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np

from aligner import Alignment
from aligner.corpus.turning import wrong_way_round
from aligner.mining.counting import TermCounts, count_terms
from aligner.mining.lexicon import MinedPair, ranked_pairs
from bitext.errors import UserError
from bitext.languages import ENGLISH, Language
from bitext.parallel import read_pairs
from bitext.runtime.scratch import SpillFolder
from bitext.text.lines import TextSource, name_of, split_tokens
from bitext.text.vocabulary import TokenizedText
from smt.translation.phrases import LexiconPair, Listing
from smt.translation.preparation.rules import TEXT_RULES

_ARTICLE, _THE = TEXT_RULES["terms"]["article"], TEXT_RULES["terms"]["definite"]
_LEAST_WEIGHT = 0.1
_DISCOUNT = 0.1
"""A pair that the corpus lacks starts about as likely as one that the corpus has once."""


def read_further_text(
    source: TextSource, target: TextSource | None, encoding: str
) -> list[tuple[str, str]]:
    """Read the sentence pairs to mine. It is done first, so that a fault in them costs no wait."""
    pairs = list(read_pairs(source, target, encoding))
    if not any(all(map(split_tokens, pair)) for pair in pairs):
        raise UserError(f"{name_of(source, 'the further text')} has no sentence pair to mine")
    return pairs


def oriented(
    pairs: Sequence[tuple[str, str]], languages: tuple[Language, Language]
) -> list[list[str]]:
    """Return the two sides of the pairs, each pair the way round that the `languages` are."""
    source, target = map(TokenizedText.from_lines, zip(*pairs, strict=True))
    turned = wrong_way_round((source, target), languages).tolist()
    return [
        [pair[side ^ is_turned] for pair, is_turned in zip(pairs, turned, strict=True)]
        for side in (0, 1)
    ]


def terms_in(part: Alignment) -> TermCounts:
    """Count the linked terms of a part of a corpus, as they are written."""
    return count_terms(part, surface=True, function_words=False)


def trusted_pairs(counts: Iterable[TermCounts], spill_folder: SpillFolder) -> list[MinedPair]:
    """Return the pairs that are worth giving to a phrase table, best first."""
    return list(
        takewhile(lambda pair: pair.weight >= _LEAST_WEIGHT, ranked_pairs(counts, spill_folder))
    )


def definite_forms(pairs: Iterable[MinedPair], languages: Sequence[Language]) -> list[MinedPair]:
    """Return the pairs of English and Arabic words again, with the article that mining took off."""
    source, target = languages
    english, arabic = (target, source) if source.is_arabic else (source, target)
    if english.code != ENGLISH.code or not arabic.is_arabic:
        return []
    order, found = -1 if source.is_arabic else 1, []
    for pair in pairs:
        word, translation = (pair.source, pair.target)[::order]
        if pair.kind == "word" and translation.isalpha() and not translation.startswith(_ARTICLE):
            for phrase in (word, f"{_THE} {word}"):
                left, right = (phrase, _ARTICLE + translation)[::order]
                found.append(pair._replace(source=left, target=right))
    return found


def mined_listing(pairs: list[LexiconPair]) -> Listing:
    """Give the pairs two columns: their weight, and their weight for each of their further words.

    Tuning starts with both switched off, so the pairs count for no more than it finds them worth.
    """
    values = np.array([[pair.weight, pair.weight * (len(pair.source) - 1)] for pair in pairs])
    discounted = [pair._replace(weight=_DISCOUNT * pair.weight) for pair in pairs]
    return Listing(discounted, values, (0.0, 0.0))
