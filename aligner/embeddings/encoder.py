"""An encoder's tokeniser and network, on whichever engine suits the model and the machine."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from shutil import which
from typing import Any, Protocol

from aligner.embeddings.bert import Int8Bert
from aligner.embeddings.files import EncoderFiles, Floats, loading
from bitext.runtime.workers import Workers


class Network(Protocol):
    pieces_in_a_batch: int

    def states(self, sequences: Sequence[Sequence[int]], layers: Sequence[int]) -> list[Floats]:
        """For each sequence of pieces, an array (layers, pieces, width). Layer 0 is the input."""

    def weights(self, name: str) -> Floats:
        """The parameter of this name in Transformers."""


class Encoder:
    """A BERT-like model.

    Args:
        name: A model on the Hugging Face hub, or a folder.
        share: How many of its layers to load, from the lowest.
        exact: Whether to keep its weights as they are, where 8 bits would be faster.
    """

    def __init__(self, name: str, share: Fraction = Fraction(1), exact: bool = False) -> None:
        self._arguments, self.files = (name, share, exact), EncoderFiles(name)
        self.network: Network
        with loading(name):
            settings = self.files.settings()
            if not exact and not _has_gpu() and Int8Bert.can_run(self.files):
                self.depth = max(int(settings["num_hidden_layers"] * share), 1)
                self.tokenizer = self.files.tokenizer()
                self.network = Int8Bert(self.files, self.depth)
            else:
                from neural.encoder import TorchEncoder

                self.network = network = TorchEncoder(name, share)
                self.depth, self.tokenizer = network.depth, network.tokenizer
            self.tokenizer.no_padding()
            self.tokenizer.no_truncation()
            self._opening, self._closing = self.tokenizer.encode("").ids
            unknown = map(self.tokenizer.token_to_id, ("[UNK]", "<unk>"))
            self.unknown: int = next((piece for piece in unknown if piece is not None), 0)
            self.longest: int = settings["max_position_embeddings"] - 4  # Less the marks.

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker loads the model itself, once."""
        return _loaded, self._arguments

    def states(
        self, sequences: Sequence[Sequence[int]], layers: Sequence[int], workers: Workers
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each sequence's index, with an array (layers, pieces + 2, width), in any order.

        The first and last piece are the marks that open and close a sentence.
        """
        marked = [[self._opening, *sequence, self._closing] for sequence in sequences]
        # Sequences of like length share a batch, which spares padding where it is needed.
        order = sorted(range(len(marked)), key=lambda sequence: -len(marked[sequence]))
        batches, done = [], 0
        while done < len(order):
            size = max(self.network.pieces_in_a_batch // len(marked[order[done]]), 1)
            batches.append([marked[sequence] for sequence in order[done : done + size]])
            done += size
        found = workers.map("encoding", lambda batch: self.network.states(batch, layers), batches)
        return zip(order, chain.from_iterable(found), strict=True)


@lru_cache(maxsize=1)
def _loaded(name: str, share: Fraction, exact: bool) -> Encoder:
    return Encoder(name, share, exact)


def _has_gpu() -> bool:
    """PyTorch takes seconds to import, so it is asked only where NVIDIA's driver is installed."""
    if not which("nvidia-smi"):
        return False
    import torch

    return torch.cuda.is_available()
