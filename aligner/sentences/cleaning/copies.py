"""Telling text that was left untranslated from a name or a code that is rightly the same."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from aligner.mining.terms.general_language import general_language
from aligner.sentences.cleaning.sides import Side
from bitext.languages import ENGLISH, Language
from bitext.languages.scripts import LATIN
from bitext.text.code_points import Trait
from bitext.text.scanner import Kind, scan
from bitext.text.vocabulary import distinct, lengths_of

_LONGEST_NAME = 5  # In words, not counting abbreviations and particles.
_LONGEST_PARTICLE = 3
_LONGEST_ABBREVIATION = 5
# A word that general text lacks may be a form of one that it has.
_SHORTEST_STEM, _LONGEST_ENDING = 6, 4
_FEW_TIMES = 3
_SHARE_OF_COPY = 0.7


def prose_words(line: str) -> list[str]:
    """The words of a line, less those in markup and in codes such as "10km" and "Windows 10"."""
    spans = scan(line)
    before_numbers = {span.start - 1 for span in spans if span.kind is Kind.NUMBER}
    after_numbers = {span.end for span in spans if span.kind is Kind.NUMBER}
    return [
        span.text
        for span in spans
        if span.kind is Kind.WORD
        and span.start not in after_numbers
        and not (span.end in before_numbers and (line[span.end] == "-" or span.text.istitle()))
    ]


class Usage(NamedTuple):
    """What a corpus's other pairs show of its words."""

    names: Container[str] = ()
    lower_case: Container[str] = ()

    @classmethod
    def of(cls, source: Side, target: Side) -> "Usage":
        lower = (side.types.take(side.is_lower.nonzero()[0]) for side in (source, target))
        return cls(_quoted_names(source) | _quoted_names(target), set[str]().union(*lower))


NO_USAGE = Usage()


def is_name(words: Sequence[str], languages: Sequence[Language], usage: Usage = NO_USAGE) -> bool:
    """Whether these words may stand unchanged in a translation between two languages.

    That is true of no words at all, of abbreviations, and of a few capitalised words that are not
    all ordinary ones. Languages of one script also share many single words, such as "menu".
    """
    if len(words) == 1 and languages[0].script == languages[1].script:
        return True
    if len(words) == 1 and len(words[0]) == 3 and words[0].isupper():  # WHO
        return True
    known = [*languages, ENGLISH]
    full = [word for word in words if not _is_abbreviation(word, known)]
    # A particle stands inside a name, as in "Rio de Janeiro".
    inner = [word for word in words[1:-1] if word.islower() and len(word) <= _LONGEST_PARTICLE]
    full = [word for word in full if word not in inner]
    if not full:
        return not inner
    if len(full) > _LONGEST_NAME or any(word == word.lower() for word in full):
        return False
    ordinary = sum(_is_ordinary(word, known, usage) for word in full)
    if inner:  # "Bank of America", but not "Export to CSV".
        return ordinary < len(full) and ordinary <= 1
    return 2 * ordinary <= len(words) or ordinary < len(words) <= 3


def _quoted_names(side: Side) -> set[str]:
    """The capitalised Latin words that sentences in another script quote, such as "Windows"."""
    if side.language.script == LATIN:
        return set()
    is_latin = side.is_prose & (side.plain.traits.every & Trait.ASCII > 0)
    quotes = side.per_line(side.is_prose) > 2 * side.per_line(is_latin)
    used = side.text.ids[quotes.repeat(lengths_of(side.text.bounds))]
    tokens = side.types.take(distinct(used[is_latin[used]]))
    return {word for token in tokens for word in prose_words(token) if word.istitle()}


def is_mostly_copied(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether most of `words` also stand among `others`."""
    shared = set(map(str.casefold, others))
    return sum(word.casefold() in shared for word in words) >= _SHARE_OF_COPY * len(words)


def _is_abbreviation(word: str, languages: Sequence[Language]) -> bool:
    """Such as PDF, the letters of U.S.A., and symbols such as x and kg."""
    if len(word) <= 2 and word.isascii():
        has_vowel = not set(word.lower()).isdisjoint("aeiouy")
        return len(word) == 1 or word.isupper() or not (has_vowel and _is_ordinary(word, languages))
    is_short = len(word) <= _LONGEST_ABBREVIATION
    return is_short and word.isupper() and not _is_ordinary(word, languages)


def _is_ordinary(word: str, languages: Sequence[Language], usage: Usage = NO_USAGE) -> bool:
    """Whether general text has this word, and not as a name: "save", but not "York" or "iPhone"."""
    lower = word.lower().replace("’", "'").partition("'")[0]
    if word in usage.names or not (word[1:].islower() or word.isupper()):
        return False
    for language in languages:
        counts = general_language(language).counts
        as_name = counts.get(lower.title(), 0) + counts.get(lower.upper(), 0)
        if lower in language.common_words or 2 * counts.get(lower, 0) > as_name:
            return True
        stems = (
            lower[:end]
            for end in range(max(len(lower) - _LONGEST_ENDING, _SHORTEST_STEM), len(lower))
        )
        if as_name > _FEW_TIMES:
            return False
        if not as_name and any(stem in counts for stem in stems):
            return True
    return lower in usage.lower_case
