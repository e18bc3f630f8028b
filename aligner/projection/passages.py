"""Cutting a long pair, such as an annotated document, into passages that can be aligned."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aligner.projection.sentences import SentenceBatch, TokenizedSentence
from bitext import documents
from bitext.languages import Language
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import in_blocks

Cut = tuple[int, int]
"""A position among the source's tokens, and the matching one among the target's."""

_LONGEST_WHOLE = 150  # Tokens. Few single sentences are longer.
_PAIRS_IN_A_BLOCK = 200


def passage_bounds(
    source: SentenceBatch, target: SentenceBatch, languages: tuple[Language, Language]
) -> NDArray[np.int64]:
    """Return the running token at which each passage starts, as a row for each side.

    A last column has the ends. A short pair is one passage.
    """
    bounds = np.stack([source.tokens.bounds, target.tokens.bounds])
    sizes = np.diff(bounds)
    long = np.flatnonzero((sizes.min(axis=0) > 0) & (sizes.max(axis=0) > _LONGEST_WHOLE))
    found = [bounds]
    for block in in_blocks(long.tolist(), _PAIRS_IN_A_BLOCK):
        pairs = {n: (source[n], target[n]) for n in block}
        for n, cuts in _sentence_cuts(pairs, languages).items():
            found.append((bounds[:, n] + np.array(cuts, np.int64).reshape(-1, 2)).T)
    return np.sort(np.hstack(found))  # Both rows rise together.


def _sentence_cuts(
    pairs: dict[int, tuple[TokenizedSentence, TokenizedSentence]],
    languages: tuple[Language, Language],
) -> dict[int, list[Cut]]:
    """Cut where sentences that translate each other begin. Others stay with the passage before."""
    split = {n: list(map(_split, pair, languages)) for n, pair in pairs.items()}
    split = {n: sides for n, sides in split.items() if min(map(len, sides)) > 1}
    if not split:
        return {}
    from aligner.sentences.documents import DocumentPair, align_documents

    named = [DocumentPair(str(n), *sides) for n, sides in split.items()]
    firsts = {n: list(map(_first_tokens, pairs[n], sides)) for n, sides in split.items()}
    cuts: dict[int, list[Cut]] = {n: [] for n in pairs}
    for bead in align_documents(named, languages, None, Workers(threads=1)):
        if bead.is_pair:
            source, target = firsts[n := int(bead.document)]
            cut = source[bead.source_sentences[0]], target[bead.target_sentences[0]]
            cuts[n] += [cut] * all(cut)
    return cuts


def _split(whole: TokenizedSentence, language: Language) -> list[documents.Sentence]:
    lines = filter(None, map(str.strip, whole.text.split("\n")))
    return documents.split_sentences(map(documents.Paragraph, lines), language)


def _first_tokens(whole: TokenizedSentence, sentences: Sequence[documents.Sentence]) -> list[int]:
    firsts, done = [], 0
    for sentence in sentences:
        start = whole.text.index(sentence.text, done)
        firsts.append(bisect_left(whole.starts, start))
        done = start + len(sentence.text)
    return firsts
