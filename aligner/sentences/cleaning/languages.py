"""Finding the lines that are not in their side's language."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.turning import Texts, wrong_way_round
from aligner.mining.terms.general_language import general_language
from aligner.sentences.arrays import Flags
from aligner.sentences.cleaning.copies import is_name, prose_words
from aligner.sentences.cleaning.garbling import is_garbled
from aligner.sentences.cleaning.sides import Side, matching
from bitext.languages import Language, detect_pair, language_named
from bitext.languages.catalogue import shipped_languages
from bitext.languages.scripts import UNKNOWN, main_script, script_named, script_of
from bitext.runtime.lazy import one_at_a_time
from bitext.text.code_points import CharacterTable
from bitext.text.folding import fold_words
from bitext.text.vocabulary import TokenizedText
from bitext.text.word_array import WordIndex

_FEWEST_FOREIGN_WORDS = 4
_FEWEST_TO_IDENTIFY, _FEWEST_BESIDE_RIVAL = 4, 2  # In words that are no names.
_FEWEST_BORROWED = 15
_LONGEST_IDENTIFIED = 300  # In characters.
_FAMILIAR_SHARE = 0.7
# How much likelier another language must be, as a log, for each root of the text's length in bytes.
_MARGIN = 2.2
_MARGIN_OF_RIVAL = 1.0
_LEAD_TO_TURN = 10.0  # A log likelihood ratio, for both sides together.


def corpus_languages(
    source: Sequence[str], target: Sequence[str], named: Sequence[Language] = ()
) -> tuple[Language, Language]:
    """As `detect_pair` for a sample, but garbled and copied pairs have no say."""
    languages = detect_pair(source, target, named)
    left, right = map(Side, map(TokenizedText.from_lines, (source, target)), languages)
    is_sound = (~is_garbled(left) & ~is_garbled(right) & (left.keys != right.keys)).tolist()
    if all(is_sound) or not any(is_sound):
        return languages
    return detect_pair([*compress(source, is_sound)], [*compress(target, is_sound)], named)


def in_wrong_language(side: Side, other: Side, lines: Flags, thorough: bool) -> Flags:
    """Which of the flagged `lines` of `side` are in another script or language.

    Counts of tokens pick out the suspects, and only those are read closely. Unless `thorough`, the
    identifier is asked only about lines with the typical words of a language that has a folder.
    """
    language, wrong = side.language, np.zeros(len(side), bool)
    if language.script == UNKNOWN:
        return wrong
    is_own = side.is_prose & side.plain.holds(_own_letters(language))
    own, foreign = side.per_line(is_own), side.per_line(side.is_prose & ~is_own)
    doubtful = np.flatnonzero(lines & (foreign > 2 * own))
    for line, text in zip(doubtful.tolist(), side.lines(doubtful), strict=True):
        wrong[line] = _is_in_other_script(prose_words(text), language, other.language)

    typical = _typical_words(side, language)
    rival = np.zeros(len(side), np.int64)
    for candidate in _rivals(language):
        rival = np.maximum(rival, _typical_words(side, candidate))
    strange = _strange_words(side)
    # Arabic that was typed on a Persian keyboard has strange letters, but no Persian words.
    has_rival = rival + np.minimum(rival, strange) > np.maximum(typical, 1)
    suspects = has_rival | (strange > typical)
    if thorough and not language.alphabet:
        suspects |= (typical <= own // 12) & ~_is_familiar(side, is_own)
    for line in np.flatnonzero(lines & suspects & ~wrong & (own > 0)).tolist():
        tokens = side.types_in(line)
        words = side.types.take(tokens[is_own[tokens]]).strings
        wrong[line] = _is_identified_as_other(words, language, has_rival[line])
    return wrong


def swapped_pairs(texts: Texts, languages: tuple[Language, Language]) -> Flags:
    """Which pairs have their sides in each other's language, even if those share a script."""
    swapped = wrong_way_round(texts, languages)
    first, second = languages
    if first.script != second.script or first.code == second.code:
        return swapped
    # The words that either side has far more often than the other point to its language.
    leans = _leanings(texts)
    for line in np.flatnonzero((leans[0] < 0) & (leans[1] < 0) & ~swapped).tolist():
        left, right = (_scores(" ".join(text.tokens(line))) for text in texts)
        if {first.code, second.code} <= left.keys():
            leads = left[second.code] - left[first.code], right[first.code] - right[second.code]
            swapped[line] = min(leads) > 0 and sum(leads) > _LEAD_TO_TURN
    return swapped


def _leanings(texts: Texts) -> list[NDArray[np.float64]]:
    """For each line, the log odds that its tokens come from its own side and not the other."""
    counts = [np.bincount(text.ids, minlength=len(text.type_array)) for text in texts]
    leans = []
    for side, text in enumerate(texts):
        across = WordIndex(texts[1 - side].type_array).find(text.type_array)
        other = np.append(counts[1 - side], 0)[across]
        odds = np.log((counts[side] - 0.5) / (other + 0.5))
        leans.append(np.diff(np.append(0, odds[text.ids].cumsum())[text.bounds]))
    return leans


def _is_in_script(letter: str, language: Language) -> bool:
    script = script_of(letter)
    return script is not None and script in (language.script, language.writing.borrows)


@cache
def _own_letters(language: Language) -> CharacterTable:
    return CharacterTable(lambda letter: _is_in_script(letter, language))


def _is_in_other_script(words: Sequence[str], language: Language, other: Language) -> bool:
    """Names and codes may be in any script."""
    foreign = [word for word in words if not any(_is_in_script(c, language) for c in word)]
    own = sum(map(_length_in_words, words)) - sum(map(_length_in_words, foreign))
    if not own:
        return not is_name(foreign, (language, other))
    ordinary = sum(_length_in_words(word) for word in foreign if word == word.lower())
    return ordinary >= max(_FEWEST_FOREIGN_WORDS, 2 * own + 1)


def _length_in_words(word: str) -> int:
    script = script_named(script_of(word[0]) or UNKNOWN)
    return max(round(len(word) / script.word_length), 1) if script.unspaced else 1


def _rivals(language: Language) -> list[Language]:
    """Without typical words of its own, a language would lose to any that shares one with it."""
    return [
        other
        for other in shipped_languages()
        if other.script == language.script and other.code != language.code and language.common_words
    ]


def _typical_words(side: Side, language: Language) -> NDArray[np.int64]:
    """Count the tokens of each line that pass `language.are_typical`, which is too slow here."""
    common = WordIndex(list(language.common_words))
    is_typical = common.find(side.plain) < len(common)
    if language.telltale:
        is_typical |= matching(side.plain, [re.compile(language.telltale, re.MULTILINE)])[0]
    return side.per_line(is_typical)


def _strange_words(side: Side) -> NDArray[np.int64]:
    """Count the tokens of each line with letters that the language's alphabet, if known, lacks."""
    if not side.language.alphabet:
        return np.zeros(len(side), np.int64)
    return side.per_line(side.types.holds(_strange_letters(side.language)))


@cache
def _strange_letters(language: Language) -> CharacterTable:
    alphabet = set(language.alphabet)
    return CharacterTable(
        lambda c: _is_in_script(c, language) and not alphabet.issuperset(normalize("NFKC", c))
    )


def _is_familiar(side: Side, is_own: Flags) -> Flags:
    """Tell whether most of each line's tokens start with a word that general text has."""
    (words, types), known = side.plain_words, _general_words(side.language)
    is_known = np.zeros(len(side.types), bool)
    is_known[types[(np.diff(types, prepend=-1) > 0) & (known.find(words) < len(known))]] = True
    return side.per_line(is_known & is_own) >= _FAMILIAR_SHARE * side.per_line(is_own)


@cache
def _general_words(language: Language) -> WordIndex:
    return WordIndex(fold_words(list(general_language(language).counts), language))


def _is_identified_as_other(words: Sequence[str], language: Language, has_rival: bool) -> bool:
    """Whether the identifier finds another language far likelier. Names are kept from it."""
    ordinary = [word for n, word in enumerate(words) if not (n and word.istitle())]
    count = sum(_length_in_words(word) for word in ordinary if len(word) > 1)
    if count < (_FEWEST_BESIDE_RIVAL if has_rival else _FEWEST_TO_IDENTIFY):
        return False
    text = " ".join(ordinary)
    if language.writing.borrows and main_script(text) != language.script:
        return count >= _FEWEST_BORROWED  # A Japanese heading may be all in Chinese characters.
    scores = _scores(text if has_rival else language.clean(text))
    if not (own := [scores[code] for code in _codes_of(language) if code in scores]):
        return False
    size = len(text[:_LONGEST_IDENTIFIED].encode(errors="replace"))
    margin = _MARGIN_OF_RIVAL if has_rival else _MARGIN
    return bool(max(scores.values()) - max(own) > margin * size**0.5)


def _scores(text: str) -> dict[str, float]:
    """The log likelihood of a text in each language that py3langid knows."""
    return dict(load_identifier()(text[:_LONGEST_IDENTIFIED]))


@one_at_a_time
@cache
def load_identifier() -> Callable[[str], list[tuple[str, float]]]:
    """Load py3langid's model, which takes half a second and 100 MB."""
    import py3langid

    py3langid.rank("")
    return py3langid.rank


@cache
def _codes_of(language: Language) -> list[str]:
    """The identifier's codes for a language. Arabic has one for each of several dialects."""
    if not language.is_arabic:
        return [language.code]
    return [code for code in _scores("a") if len(code) <= 3 and language_named(code).is_arabic]
