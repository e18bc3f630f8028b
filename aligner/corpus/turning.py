"""Turning round the pairs whose sides are in each other's language."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bitext.kernels.compiling import kernel
from bitext.languages import Language
from bitext.text.code_points import letters_of
from bitext.text.folding import fold_words
from bitext.text.vocabulary import TokenizedText, bounds_of, expand_ranges, lengths_of
from bitext.text.word_array import WordArray, WordIndex

Texts = tuple[TokenizedText, TokenizedText]

# Two languages of one script share some words, so a side must lean this many words the wrong way.
_LEAD_WITHIN_A_SCRIPT = 2


def wrong_way_round(texts: Texts, languages: tuple[Language, Language]) -> NDArray[np.bool_]:
    """Which pairs have the second of `languages` first, and the first second."""
    first, second = languages
    if first.script != second.script:
        vote, lead = _script_votes, 1
    elif first.common_words and second.common_words:
        vote, lead = _word_votes, _LEAD_WITHIN_A_SCRIPT
    else:
        return np.zeros(len(texts[0]), bool)

    def votes_of(text: TokenizedText, lines: NDArray[np.intp]) -> NDArray[np.int64]:
        sums = np.zeros(len(lines), np.int64)
        _add_votes(vote(text.type_array, languages), text.ids, text.bounds, lines, sums)
        return sums

    turned = votes_of(texts[0], np.arange(len(texts[0]))) <= -lead
    if len(lines := turned.nonzero()[0]):
        turned[lines] = votes_of(texts[1], lines) >= lead
    return turned


def turn(texts: Texts, turned: NDArray[np.bool_]) -> Texts:
    """The texts with the two sides of the `turned` pairs exchanged."""
    if not turned.any():
        return texts
    source, target = texts
    types, numbers = WordArray.joined([source.type_array, target.type_array]).numbered()
    ids = numbers[np.concatenate([source.ids, target.ids + len(source.type_array)])]
    starts = np.stack([source.bounds[:-1], target.bounds[:-1] + len(source.ids)])
    lengths = np.stack([lengths_of(source.bounds), lengths_of(target.bounds)])

    def side(origin: NDArray[np.intp]) -> TokenizedText:
        lines = origin, np.arange(len(turned))
        running = ids.take(expand_ranges(starts[lines], lengths[lines]))
        return TokenizedText(types, running, bounds_of(lengths[lines])).without_unused_types()

    return side(turned.astype(np.intp)), side((~turned).astype(np.intp))


def _script_votes(words: WordArray, languages: tuple[Language, Language]) -> NDArray[np.int8]:
    """Above zero for a word in the first language's script, and below for one in the second's.

    Text in any script quotes Latin names and codes, so a word in another script counts for more.
    """
    first, second = (letters_of(language.writing)[words.codes] for language in languages)
    letters = np.add.reduceat((first - second).view(np.int32), words.bounds[:-1])
    weights = [1 if language.script == "Latn" else 3 for language in languages]
    return np.where(letters > 0, weights[0], np.where(letters < 0, -weights[1], 0)).astype(np.int8)


def _word_votes(words: WordArray, languages: tuple[Language, Language]) -> NDArray[np.int8]:
    index, votes = _common_words(*languages)
    return votes.take(index.find(fold_words(words, languages[0])))


@cache
def _common_words(first: Language, second: Language) -> tuple[WordIndex, NDArray[np.int8]]:
    """The words that are common in just one language, and the vote of each and of any other."""
    words = sorted(first.common_words ^ second.common_words)
    votes = [1 if word in first.common_words else -1 for word in words]
    return WordIndex(words), np.array([*votes, 0], np.int8)


@kernel
def _add_votes(
    votes: NDArray[np.int8],
    ids: NDArray[np.int32],
    bounds: NDArray[np.int64],
    lines: NDArray[np.intp],
    sums: NDArray[np.int64],
) -> None:
    for at, line in enumerate(lines):
        for word in ids[bounds[line] : bounds[line + 1]]:
            sums[at] += votes[word]
