"""Finding the lines that are not in their side's language."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import compress
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from aligner.corpus.turning import Texts, wrong_way_round
from aligner.mining.terms.general_language import general_language
from aligner.sentences.cleaning.copies import is_name, prose_words
from aligner.sentences.cleaning.garbling import is_garbled
from aligner.sentences.cleaning.sides import Flags, JoinedTokens, Side
from bitext.languages import Language, detect_pair, language_named
from bitext.languages.catalogue import shipped_languages
from bitext.languages.scripts import UNKNOWN, main_script, script_named, script_of
from bitext.text.vocabulary import TokenizedText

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
    own_letters = side.count_characters(lambda letter: _is_in_script(letter, language))
    is_own = side.is_prose & (own_letters > 0)
    own, foreign = side.per_line(is_own), side.per_line(side.is_prose & ~is_own)
    for line in np.flatnonzero(lines & (foreign > 2 * own)).tolist():
        wrong[line] = _is_in_other_script(prose_words(side.line(line)), language, other.language)

    plain = JoinedTokens(side.plain)
    typical = _typical_words(side, plain, language)
    rival = np.zeros(len(side), np.int64)
    for candidate in _rivals(language):
        rival = np.maximum(rival, _typical_words(side, plain, candidate))
    strange = _strange_words(side)
    # Arabic that was typed on a Persian keyboard has strange letters, but no Persian words.
    has_rival = rival + np.minimum(rival, strange) > np.maximum(typical, 1)
    suspects = has_rival | (strange > typical)
    if thorough and not language.alphabet:
        suspects |= (typical <= own // 12) & ~_is_familiar(side, is_own)
    for line in np.flatnonzero(lines & suspects & ~wrong & (own > 0)).tolist():
        tokens = side.text.ids[side.text.bounds[line] : side.text.bounds[line + 1]]
        words = [side.text.types[token] for token in tokens[is_own[tokens]].tolist()]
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
    counts = [np.bincount(text.ids, minlength=len(text.types)) for text in texts]
    leans = []
    for side, text in enumerate(texts):
        across = dict(zip(texts[1 - side].types, counts[1 - side].tolist(), strict=True))
        other = np.array([across.get(token, 0) for token in text.types])
        odds = np.log((counts[side] - 0.5) / (other + 0.5))
        leans.append(np.diff(np.append(0, odds[text.ids].cumsum())[text.bounds]))
    return leans


def _is_in_script(letter: str, language: Language) -> bool:
    script = script_of(letter)
    return script is not None and script in (language.script, language.writing.borrows)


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


def _typical_words(side: Side, plain: JoinedTokens, language: Language) -> NDArray[np.int64]:
    """How many tokens of each line pass `language.are_typical`, which is too slow for them all."""
    is_typical = np.fromiter(map(language.common_words.__contains__, side.plain), bool)
    if language.telltale:
        is_typical |= plain.matching(re.compile(language.telltale, re.MULTILINE))
    return side.per_line(is_typical)


def _strange_words(side: Side) -> NDArray[np.int64]:
    """How many tokens of each line have letters that the language's alphabet, if known, lacks."""
    language = side.language
    if not language.alphabet:
        return np.zeros(len(side), np.int64)
    letters = {
        letter for letter in set("".join(side.text.types)) if _is_in_script(letter, language)
    }
    strange = {c for c in letters if not set(normalize("NFKC", c)) <= set(language.alphabet)}
    return side.per_line(~np.fromiter(map(strange.isdisjoint, side.text.types), bool))


def _is_familiar(side: Side, is_own: Flags) -> Flags:
    """Whether most of a line's words are known from general text in the language."""
    known = general_language(side.language).folded_counts
    is_known = np.fromiter((word.partition(" ")[0] in known for word in side.plain), bool)
    return side.per_line(is_known & is_own) >= _FAMILIAR_SHARE * side.per_line(is_own)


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
    import py3langid

    return dict(py3langid.rank(text[:_LONGEST_IDENTIFIED]))


@cache
def _codes_of(language: Language) -> list[str]:
    """The identifier's codes for a language. Arabic has one for each of several dialects."""
    if not language.is_arabic:
        return [language.code]
    return [code for code in _scores("a") if len(code) <= 3 and language_named(code).is_arabic]
