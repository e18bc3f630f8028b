"""Similarity of words in context, from a multilingual encoder (Dou and Neubig 2021)."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aligner.embeddings.bert import softmax
from aligner.embeddings.encoder import Encoder
from aligner.embeddings.files import Floats
from bitext.runtime.workers import Workers
from bitext.text.vocabulary import bounds_of

_SHARPNESS = 30.0  # Turns cosines into logits.
_PIECES_IN_A_WORD = 12
_LONGEST_WINDOW = 500


class EncodedSentence(NamedTuple):
    states: Floats  # (2, pieces, width): a low layer, then the middle one.
    starts: NDArray[np.int64]  # The first piece of each word.


class WordEncoder:
    """Runs the lower half of an encoder, which is where translations lie closest."""

    def __init__(self, name: str, exact: bool = False) -> None:
        self._encoder = encoder = Encoder(name, half=True, exact=exact)
        self._layers = [encoder.depth // 2, encoder.depth]
        self._window = min(encoder.longest, _LONGEST_WINDOW)
        unknown = map(encoder.tokenizer.token_to_id, ("[UNK]", "<unk>"))
        self._unknown = next((piece for piece in unknown if piece is not None), 0)

    def similarities(
        self,
        source: Sequence[Sequence[str]],
        target: Sequence[Sequence[str]],
        workers: Workers = Workers(threads=1),  # noqa: B008
    ) -> list[Floats]:
        """For each pair of sentences, given as words, the array that `compare` describes."""
        sentences = list(dict.fromkeys(map(tuple, chain(source, target))))
        encoded = dict(zip(sentences, self.encode(sentences, workers), strict=True))
        pairs = zip(source, target, strict=True)
        return [compare(encoded[tuple(left)], encoded[tuple(right)]) for left, right in pairs]

    def encode(self, sentences: Sequence[Sequence[str]], workers: Workers) -> list[EncodedSentence]:
        """A sentence too long for the encoder is read in windows, so that no word is lost."""
        pieces_of = {
            word: self._encoder.pieces(word)[:_PIECES_IN_A_WORD] or [self._unknown]
            for word in set(chain.from_iterable(sentences))
        }
        windows: list[list[int]] = []
        owned = []
        for sentence in sentences:
            pieces = [piece for word in sentence for piece in pieces_of[word]]
            starts = range(0, len(pieces), self._window)
            owned.append(range(len(windows), len(windows) + len(starts)))
            windows += [pieces[start : start + self._window] for start in starts]
        states = dict(self._encoder.states(windows, self._layers, workers))
        return [
            EncodedSentence(
                np.concatenate([states.pop(window)[:, 1:-1] for window in own], axis=1),
                bounds_of(np.array([len(pieces_of[word]) for word in sentence]))[:-1],
            )
            for sentence, own in zip(sentences, owned, strict=True)
        ]


def compare(source: EncodedSentence, target: EncodedSentence) -> Floats:
    """An array (source words, target words, 6), with the greatest value of any two pieces.

    The six are: attention from each side by dot product, the same by cosine, and the cosine in the
    low layer and in the middle one.
    """
    dots = source.states @ target.states.mT
    left, right = (np.sqrt(np.vecdot(side.states, side.states)) for side in (source, target))
    low, middle = dots / (left[:, :, None] * right[:, None, :])
    attention = [
        softmax(logits, side) for logits in (dots[1], middle * _SHARPNESS) for side in (0, 1)
    ]
    values = np.stack([*attention, low, middle], axis=-1)
    return np.maximum.reduceat(np.maximum.reduceat(values, source.starts), target.starts, axis=1)
