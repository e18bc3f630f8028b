"""The one way to tell the language of a text.

The script comes first. Among its languages, those with a folder are told by their common words and
telltale letters, which is quick and works on a single sentence. py3langid names any other.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

from bitext.errors import UserError
from bitext.languages.catalogue import in_script, language_named, shipped_languages
from bitext.languages.language import UNDETERMINED, Language
from bitext.languages.scripts import UNKNOWN, Script, main_script, script_named
from bitext.languages.spelling import INVISIBLE, MARKS

FEWEST_WORDS_TO_TELL = 40

_FEWEST_DISTINCT_WORDS = 5
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 400, 300
_TYPICAL_SHARE = 0.12  # Prose has more than this of its language's typical words.
_FOREIGN_SHARE = 0.02
_RAW_WORDS_IN_A_RUN = 2  # Text that has been cut into words has about one between two spaces.


def detect_language(lines: str | Iterable[str | Sequence[str]]) -> Language:
    """The language of a text, from a sample of all of it.

    Args:
        lines: The text itself, its lines, or lists of tokens. Too little of it to tell by gives
            the script's most likely language, so a list of names in Latin letters is English.

    Returns:
        A `Language`. Its code is `und` if only the script is known, or if there are no letters.
    """
    listed = [lines] if isinstance(lines, str) else list(lines)
    try:
        texts = [line if isinstance(line, str) else " ".join(line) for line in listed]
    except TypeError as error:
        raise UserError("a language is told from text, lines or lists of tokens") from error
    text = "\n".join(sample_lines(texts))
    script = script_named(main_script(text) or UNKNOWN)
    return _with_spacing(_language_within(script, text), text)


def detect_pair(
    source: Sequence[str], target: Sequence[str], named: Sequence[Language] = ()
) -> tuple[Language, Language]:
    """The languages of parallel text, even if some of its pairs are the wrong way round.

    Args:
        source: The source's lines, or a sample of them.
        target: The same lines of the target.
        named: The two languages, if the user named them. They are put in the text's order.
    """
    pairs = list(zip(source, target, strict=True))
    pairs = [pairs[n] for n in _spread([len(left) + len(right) for left, right in pairs])]
    pairs = [(left[:_SAMPLE_CHARACTERS], right[:_SAMPLE_CHARACTERS]) for left, right in pairs]
    scripts = [tuple(map(main_script, pair)) for pair in pairs]
    orders = Counter(order for order in scripts if None not in order and order[0] != order[1])
    if orders:
        turned = orders.most_common(1)[0][0][::-1]
        pairs = [p[::-1] if order == turned else p for p, order in zip(pairs, scripts, strict=True)]
    left, right = ("\n".join(pair[side] for pair in pairs) for side in (0, 1))
    if not named:
        return detect_language(left.split("\n")), detect_language(right.split("\n"))
    first, second = named
    if _fit(second, left) + _fit(first, right) > _fit(first, left) + _fit(second, right) + 0.05:
        first, second = second, first
    return _with_spacing(first, left), _with_spacing(second, right)


def sample_lines(lines: Sequence[str]) -> list[str]:
    """The starts of some lines from all through a text. Longer lines are likelier to be taken."""
    chosen = _spread(list(map(len, lines)))
    longest = _SAMPLE_CHARACTERS * _SAMPLE_LINES // max(len(chosen), 1)
    return [lines[n][:longest] for n in chosen]


def _spread(lengths: Sequence[int]) -> list[int]:
    """The lines that hold evenly spaced characters."""
    if len(lengths) <= _SAMPLE_LINES:
        return list(range(len(lengths)))
    import numpy as np  # Commands that only name a language start without it.

    ends = np.cumsum(lengths)
    places = np.linspace(0, ends[-1], _SAMPLE_LINES, endpoint=False)
    return sorted(set(ends[:-1].searchsorted(places, "right").tolist()))


def _language_within(script: Script, text: str) -> Language:
    usual = language_named(script.language) if script.language else in_script(script.code)
    rivals = [other for other in shipped_languages() if other.script == script.code]
    if script.code == UNKNOWN or (script.language and len(rivals) < 2):
        return usual
    words = Counter(_words(script, text))
    shares = [_typical_share(language, words) for language in rivals]
    if shares and max(shares) >= _TYPICAL_SHARE:
        best = rivals[shares.index(max(shares))]
        own = shares[rivals.index(usual)] if usual in rivals else 0
        # One word is no evidence: it may be a name, or a word that two languages share.
        return best if (max(shares) - own) * words.total() > 1.5 else usual
    if usual.alphabet:
        letters = set(usual.alphabet)
        foreign = sum(n for word, n in words.items() if not letters >= set(usual.clean(word)))
        if foreign <= _FOREIGN_SHARE * words.total():
            return usual
    ordinary = [word for word in words.elements() if not word.istitle()]
    if len(ordinary) < FEWEST_WORDS_TO_TELL or len(set(ordinary)) < _FEWEST_DISTINCT_WORDS:
        return usual
    code = _identifier().classify(" ".join(ordinary))[0]
    named = language_named(code) if 2 <= len(code) <= 3 else in_script(script.code, UNDETERMINED)
    return named if named.script == script.code else in_script(script.code, code)


def _words(script: Script, text: str) -> list[str]:
    return _word_pattern(script).findall(text)


@cache
def _word_pattern(script: Script) -> re.Pattern[str]:
    letters = script.all_letters
    return re.compile(f"[{letters}][{letters}{MARKS}{INVISIBLE}\u0300-\u036f]*")


def _typical_share(language: Language, words: Counter[str]) -> float:
    keys = language.fold_all(language.clean("\n".join(words)).split("\n"))
    return sum(compress(words.values(), language.are_typical(keys))) / max(words.total(), 1)


def _fit(language: Language, text: str) -> float:
    """One for the right script, plus the share of typical words."""
    if main_script(text) != language.script:
        return 0
    return 1 + _typical_share(language, Counter(_words(language.writing, text)))


def _with_spacing(language: Language, text: str) -> Language:
    """Chinese or Thai that the user has cut into words keeps those words."""
    if not language.cuts_characters:
        return language
    runs = [len(run) for run in language.writing.letter_runs.findall(text)]
    is_raw = sum(runs) >= _RAW_WORDS_IN_A_RUN * language.writing.word_length * len(runs)
    return replace(language, cuts_characters=is_raw or " " not in text)


@cache
def _identifier() -> Any:
    import py3langid  # It takes a fifth of a second to load, so it is the last resort.

    return py3langid
