"""Similarity of words in context, from a multilingual encoder (Dou and Neubig 2021)."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.embeddings.bert import LEAST_LOGIT
from aligner.embeddings.encoder import Encoder
from aligner.embeddings.files import EncoderFiles, Floats, loading
from bitext.languages.scripts import script_named, script_of
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of, expand_ranges

# Most encoders align best two thirds of the way up. LaBSE, known by its vocabulary, does so sooner.
_DEPTH, _DEPTH_OF_LABSE, _PIECES_OF_LABSE = Fraction(2, 3), Fraction(5, 12), 501_153
_SHARPNESS = 12.0, 25.0  # These turn cosines into logits.
_UNSEEN_PIECES = 3  # The mean of a few pieces is their meaning, not their language.
_PIECES_IN_A_WORD = 12
_LONGEST_RUN = 90  # WordPiece takes a word of over 100 characters for an unknown one.
_LONGEST_WINDOW = 500


class SplitText(NamedTuple):
    """Word n has `sizes[n]` pieces from `firsts[n]` on. Joined words may share a piece."""

    pieces: list[int]
    firsts: list[int]
    sizes: list[int]


class EncodedSentence(NamedTuple):
    states: Floats  # (2, pieces, width): a low layer, then the last that was run.
    pieces: NDArray[np.int32]  # Those of each word in turn.
    starts: NDArray[np.int64]  # Where each word starts in `pieces`.


class WordEncoder:
    """Compares the words of sentence pairs in the lower layers of an encoder.

    Args:
        name: A model on the Hugging Face hub, or a folder.
    """

    def __init__(self, name: str) -> None:
        with loading(name):
            is_labse = EncoderFiles(name).settings().get("vocab_size") == _PIECES_OF_LABSE
        self._encoder = Encoder(name, _DEPTH_OF_LABSE if is_labse else _DEPTH)

    def similarities(
        self, source: Sequence[Sequence[str]], target: Sequence[Sequence[str]], workers: Workers
    ) -> list[Floats]:
        """For each pair of sentences, given as words, an array (source words, target words, 6).

        The six are: attention from each side, the same but sharper, and the cosine in a low layer
        and in the last. Two words have the greatest value of any two of their pieces.
        """
        sentences = list(dict.fromkeys(map(tuple, chain(source, target))))
        encoded = dict(zip(sentences, self._encode(sentences, workers), strict=True))
        found = []
        for words, others in zip(source, target, strict=True):
            left, right = encoded[tuple(words)], encoded[tuple(others)]
            values = np.stack(self._compare(left.states, right.states), axis=-1)
            values = np.maximum.reduceat(values[left.pieces], left.starts)
            found.append(np.maximum.reduceat(values[:, right.pieces], right.starts, axis=1))
        return found

    def _compare(self, source: Floats, target: Floats) -> list[Floats]:
        """Six arrays (source pieces, target pieces). What a sentence's pieces share is ignored."""
        source, target = (
            states - states.sum(axis=1, keepdims=True) / (states.shape[1] + _UNSEEN_PIECES)
            for states in (source, target)
        )
        low, last = _cosines(source, target)
        return [*(_softmax(last * by, side) for by in _SHARPNESS for side in (0, 1)), low, last]

    def _encode(
        self, sentences: Sequence[Sequence[str]], workers: Workers
    ) -> Iterator[EncodedSentence]:
        """A sentence too long for the encoder is read in windows, so that no word is lost."""
        encoder, known = self._encoder, dict[tuple[str, ...], SplitText]()
        split, size = (
            [self._split(s, known) for s in sentences],
            min(encoder.longest, _LONGEST_WINDOW),
        )
        windows = [[s.pieces[n : n + size] for n in range(0, len(s.pieces), size)] for s in split]
        layers = encoder.depth // 2, encoder.depth
        states = dict(encoder.states([*chain.from_iterable(windows)], layers, workers))
        owned = pairwise(accumulate(map(len, windows), initial=0))
        for (first, end), (_, firsts, sizes) in zip(owned, split, strict=True):
            yield EncodedSentence(
                np.concatenate([states.pop(n)[:, 1:-1] for n in range(first, end)], axis=1),
                expand_ranges(np.array(firsts), np.array(sizes)),
                bounds_of(np.array(sizes))[:-1],
            )

    def _split(self, words: Sequence[str], known: dict[tuple[str, ...], SplitText]) -> SplitText:
        sentence = SplitText([], [], [])
        for run in self._runs(words):
            if run not in known:
                known[run] = self._split_run(run)
            sentence.firsts.extend(len(sentence.pieces) + first for first in known[run].firsts)
            sentence.sizes.extend(known[run].sizes)
            sentence.pieces.extend(known[run].pieces)
        return sentence

    def _runs(self, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Join the words of a script with no spaces. The encoder knows them only in that form."""
        run, length = list[str](), 0
        for word in words:
            joins = run and _is_unspaced(run[-1][-1:]) and _is_unspaced(word[:1])
            if run and not (joins and length + len(word) <= _LONGEST_RUN):
                yield tuple(run)
                run, length = [], 0
            run.append(word)
            length += len(word)
        yield tuple(run)

    def _split_run(self, run: Sequence[str]) -> SplitText:
        found = self._encoder.tokenizer.encode("".join(run), add_special_tokens=False)
        pieces = found.ids[: _PIECES_IN_A_WORD * len(run)] or [self._encoder.unknown]
        split, spans = SplitText(pieces, [], []), found.offsets[: len(pieces)]
        first = 0
        for start, end in pairwise(accumulate(map(len, run), initial=0)):
            while first + 1 < len(spans) and spans[first][1] <= start:
                first += 1
            after = first + 1
            while after < len(spans) and spans[after][0] < end:
                after += 1
            split.firsts.append(first)
            split.sizes.append(after - first)
        return split


class FirstWordEncoder(WordEncoder):
    """Gives the similarities that the scorers of the first saved aligners were fitted to."""

    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name, Fraction(1, 2), exact=True)

    def _compare(self, source: Floats, target: Floats) -> list[Floats]:
        (low, last), dots = _cosines(source, target), source[1] @ target[1].T
        return [*(_softmax(of, side) for of in (dots, last * 30) for side in (0, 1)), low, last]

    def _runs(self, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        return ((word,) for word in words)


@cache
def _is_unspaced(character: str) -> bool:
    code = script_of(character)
    return code is not None and script_named(code).unspaced


def _softmax(logits: Floats, axis: int) -> Floats:
    powers = np.exp(np.maximum(logits - logits.max(axis=axis, keepdims=True), LEAST_LOGIT))
    return powers / powers.sum(axis=axis, keepdims=True)


def _cosines(source: Floats, target: Floats) -> Floats:
    left, right = (np.sqrt(np.vecdot(states, states)) for states in (source, target))
    return source @ target.mT / (left[:, :, None] * right[:, None, :])
