"""A vector for each sentence, from a multilingual encoder such as LaBSE (Feng et al. 2022)."""

from collections.abc import Sequence

import numpy as np

from aligner.embeddings.encoder import Encoder
from aligner.embeddings.files import Floats, loading
from bitext.runtime.workers import Workers

_LONGEST = 254  # Pieces. Sentence encoders are not trained on more.


class SentenceEncoder:
    """Pools an encoder's last layer as its Sentence Transformers settings say, or by the mean.

    Args:
        name: A model on the Hugging Face hub, or a folder.
        workers: The threads to use, and who hears of the progress.
    """

    def __init__(self, name: str, workers: Workers) -> None:
        self._encoder, self._workers = Encoder(name), workers
        files, network = self._encoder.files, self._encoder.network
        with loading(name):
            self._pools_first = files.settings("1_Pooling/config.json").get(
                "pooling_mode_cls_token"
            )
            self._dense = None
            if self._pools_first and files.settings("2_Dense/config.json"):
                # LaBSE's dense layer has the same weights as the pooler of its BERT.
                self._dense = [network.weights(f"pooler.dense.{p}") for p in ("weight", "bias")]

    def vectors(self, sentences: Sequence[str]) -> Floats:
        """An array (sentences, width) of unit vectors."""
        encoder, distinct = self._encoder, list(dict.fromkeys(sentences))
        split = (encoder.tokenizer.encode(text, add_special_tokens=False) for text in distinct)
        pieces = [sentence.ids[: min(encoder.longest, _LONGEST)] for sentence in split]
        vectors = {
            distinct[n]: self._pooled(states[0])
            for n, states in encoder.states(pieces, [encoder.depth], self._workers)
        }
        return np.array([vectors[sentence] for sentence in sentences])

    def _pooled(self, states: Floats) -> Floats:
        vector = states[0] if self._pools_first else states.sum(axis=0)
        if self._dense:
            vector = np.tanh(self._dense[0] @ vector + self._dense[1])
        return vector / np.linalg.norm(vector)
